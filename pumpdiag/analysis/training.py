"""The Train step: teach the reviewed patterns to the classifier, and back-test the result."""

from collections.abc import Sequence

from threadpoolctl import threadpool_limits

from pumpdiag.analysis.methods.default import training as default
from pumpdiag.analysis.methods.default.cases import Sister
from pumpdiag.analysis.methods.published import training as published
from pumpdiag.domain.learning.model import Training
from pumpdiag.domain.learning.patterns import Clustering, Review
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.settings import Settings


def train(
    prepared: Prepared,
    sisters: Sequence[Sister],
    clustering: Clustering,
    review: Review,
    settings: Settings,
    progress: Progress = silent,
) -> Training:
    # Threads add up partial sums in any order, and results must repeat exactly.
    with threadpool_limits(1):
        if prepared.healthy:
            return default.train(prepared, sisters, clustering, review, settings, progress)
        return published.train(prepared, clustering, review, settings, progress)

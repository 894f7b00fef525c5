"""The Cluster, Review and Train steps."""

from collections.abc import Sequence
from importlib import import_module

from threadpoolctl import threadpool_limits

from pumpdiag.analysis.methods.protocol import Sister
from pumpdiag.analysis.patterns.clustering import find_patterns
from pumpdiag.analysis.patterns.review import review_patterns
from pumpdiag.analysis.steps.method_choice import method_of
from pumpdiag.domain.learning.model import Training
from pumpdiag.domain.learning.patterns import Clustering, Review
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.decisions import PatternDecision
from pumpdiag.domain.records.settings import Settings


def cluster(
    prepared: Prepared, sisters: Sequence[Sister], settings: Settings, progress: Progress = silent
) -> Clustering:
    with _repeatable():
        space = method_of(settings).feature_space(prepared, sisters, settings)
        return find_patterns(prepared, space, settings, progress)


def review(
    prepared: Prepared,
    sisters: Sequence[Sister],
    clustering: Clustering,
    decisions: Sequence[PatternDecision],
    settings: Settings,
) -> Review:
    documents = method_of(settings).documents(prepared, sisters, clustering, settings)
    return review_patterns(prepared.history, clustering, documents, decisions)


def train(
    prepared: Prepared,
    sisters: Sequence[Sister],
    clustering: Clustering,
    reviewed: Review,
    settings: Settings,
    progress: Progress = silent,
) -> Training:
    with _repeatable():
        method = method_of(settings)
        return method.train(prepared, sisters, clustering, reviewed, settings, progress)


def _repeatable() -> threadpool_limits:
    """Threads add up partial sums in any order. Only libraries already loaded can be limited."""
    import_module("sklearn.cluster")
    return threadpool_limits(1)

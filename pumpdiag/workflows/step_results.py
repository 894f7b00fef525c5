"""The results of the wizard's steps: read from the project, or computed where they are absent."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pumpdiag.analysis.health.fitting import fit_health
from pumpdiag.analysis.health.tracing import trace_health
from pumpdiag.analysis.methods.protocol import Sister
from pumpdiag.analysis.patterns.decisions import locate
from pumpdiag.analysis.steps import learn
from pumpdiag.analysis.steps.method_choice import method_of
from pumpdiag.analysis.steps.preprocess import preprocess
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.learning.model import Training
from pumpdiag.domain.learning.patterns import Clustering, Review
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, silent
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.results.health import HealthModel, HealthTrace
from pumpdiag.domain.results.pump import Learned
from pumpdiag.domain.value import Value
from pumpdiag.plant.formulas import as_learned
from pumpdiag.project.computed import Computed
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord, Run
from pumpdiag.system.helper_process import in_helper
from pumpdiag.workflows.readings import stored_readings

V = TypeVar("V", bound=Value)

_HEALTH_SETTINGS = {"context", "onset_threshold", "severe_threshold"}
_MOST_SISTERS_KEPT = 500
RELEARNED = Finding(
    code="model_relearned",
    text="The saved model came from another release of pumpdiag, or could not be read. It was "
    "learned again from the same training period, settings and decisions.",
)


class StepResults:
    """Learning is seeded, so a result that is computed again equals the one that was lost."""

    def __init__(self, project: Project, pump: PumpRecord, run: Run, is_new: bool = False) -> None:
        self.project, self.pump, self.run, self._is_new = project, pump, run, is_new
        self.progress: Progress = silent
        self.readings: Readings | None = None
        """The training period's, once a step has needed them."""
        self._settings, self._method = run.settings, method_of(run.settings)
        self.stamp = f"{run.settings.method} method {self._method.VERSION}"
        self.health_stamp = self.stamp + run.settings.model_dump_json(include=_HEALTH_SETTINGS)

    def has(self, step: Step) -> bool:
        return step < len(self.run.ids)

    def is_trained(self) -> bool:
        """Whether the model is saved as this release would learn it."""
        name = self._name(self._method.TRAINING, Step.TRAIN)
        return self.project.models.stamp_on(name) == self.stamp

    @cached_property
    def prepared(self) -> Prepared:
        def compute() -> Prepared:
            self.progress(0, f"{self.pump.name}: loading readings")
            if self.readings is None:
                self.readings = stored_readings(self.project, self.run.data)
            history = self.run.data.history
            return preprocess(self.pump.name, self.readings, history, self._settings, self.progress)

        return self._kept(self.project.cache, self._method.PREPARED, Step.PREPROCESS, compute)

    @cached_property
    def clustering(self) -> Clustering:
        def compute() -> Clustering:
            inputs = self.prepared, self._sisters, self._settings
            return in_helper(learn.cluster, *inputs, progress=self.progress)

        return self._kept(self.project.cache, Clustering, Step.CLUSTER, compute)

    @cached_property
    def review(self) -> Review:
        def compute() -> Review:
            made = locate(self.run.decisions, self.clustering)[0]
            return learn.review(self.prepared, self._sisters, self.clustering, made, self._settings)

        return self._kept(self.project.cache, Review, Step.REVIEW, compute)

    @cached_property
    def training(self) -> Training:
        def compute() -> Training:
            inputs = self.prepared, self._sisters, self.clustering, self.review, self._settings
            made = in_helper(
                learn.train, *inputs, progress=self.progress, meanwhile=lambda: self.trace
            )
            return made if self._is_new else made.replace(findings=(RELEARNED, *made.findings))

        return self._kept(self.project.models, self._method.TRAINING, Step.TRAIN, compute)

    @cached_property
    def health_model(self) -> HealthModel:
        """Named after the Preprocess step, so that a veto or another classifier keeps it."""

        def compute() -> HealthModel:
            prepared = self.prepared
            if self.readings is None:
                self.readings = stored_readings(self.project, self.run.data, prepared.sampling)
            return fit_health(self.readings, prepared, self._settings)

        models = self.project.models
        return self._kept(models, HealthModel, Step.PREPROCESS, compute, self.health_stamp)

    @cached_property
    def trace(self) -> HealthTrace | None:
        """Of the training period, where its readings are at hand. It needs no Train step."""
        model, prepared = self.health_model, self.prepared
        if self.readings is None:
            return None
        return trace_health(model, prepared, as_learned(self.readings, prepared.tag_table))

    @cached_property
    def learned(self) -> Learned:
        steps = self.prepared, self.clustering, self.review, self.training
        return Learned(self._settings, self.run.at, *steps, self.health_model)

    def _name(self, kind: type, step: Step) -> str:
        return f"{kind.__name__.lower()}-{self.run.ids[step]}"

    def _kept(
        self, store: Computed, kind: type[V], step: Step, compute: Callable[[], V], stamp: str = ""
    ) -> V:
        name, stamp = self._name(kind, step), stamp or self.stamp
        if (value := store.load(kind, name, stamp)) is None:
            store.save(name, stamp, value := compute(), required=self._is_new)
        return value

    @cached_property
    def _sisters(self) -> list[Sister]:
        sisters = []
        for sister in self.project.sisters_of(self.pump):
            if (run := sister.latest_run) and (sister.history.failures or sister.history.verdicts):
                alike = run.settings.method == self._settings.method
                with suppress(InputError):  # Its trouble is named when that pump is opened.
                    lessons = _lessons(self.project, sister, run) if alike else None
                    sisters.append(Sister(sister.name, lessons))
        return sisters


_lent: dict[tuple[Path, str], Any] = {}


def _lessons(project: Project, pump: PumpRecord, run: Run) -> Any:
    """Kept, or each pump of a fleet would read the windows of all the others."""
    if (key := (project.folder, run.ids[Step.PREPROCESS])) not in _lent:
        if len(_lent) >= _MOST_SISTERS_KEPT:
            del _lent[next(iter(_lent))]
        _lent[key] = method_of(run.settings).lend(StepResults(project, pump, run).prepared)
    return _lent[key]

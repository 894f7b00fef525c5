"""Running one pump's wizard steps inside a project that is being edited."""

from dataclasses import replace
from datetime import datetime
from functools import cached_property, lru_cache

from pumpdiag.analysis import pipeline
from pumpdiag.analysis.health.fitting import fit_health
from pumpdiag.analysis.methods.default.cases import Sister, as_sister
from pumpdiag.api.loading import PartCache
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.inputs.readings import Readings
from pumpdiag.domain.learning.patterns import Clustering, Review
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.progress import Progress, portion, silent
from pumpdiag.domain.records.settings import Step
from pumpdiag.project.folder import Project
from pumpdiag.project.parts import DamagedPartError, Parts
from pumpdiag.project.schema import ModelRecord, PumpRecord
from pumpdiag.workflows.readings import between, stored_readings
from pumpdiag.workflows.results import updated_results

_HEALTH_SETTINGS = ("context", "onset_threshold", "severe_threshold")
_MOST_SISTERS_KEPT = 500


def run_pump(
    project: Project, name: str, first: Step, last: Step, progress: Progress = silent
) -> PumpRecord:
    """The pump's record after these steps. New parts are written, but nothing is saved yet."""
    try:
        return _Steps(project, project.pump(name)).run(first, last, progress)
    except DamagedPartError:
        if first == Step.PREPROCESS:
            raise
        return run_pump(project, name, Step.PREPROCESS, last, progress)


class _Steps:
    def __init__(self, project: Project, record: PumpRecord) -> None:
        self.project, self.record = project, record
        self.cache = PartCache(project.parts)
        self._readings: Readings | None = None
        self._just_prepared = False

    def run(self, first: Step, last: Step, progress: Progress) -> PumpRecord:
        runs = (self._preprocess, self._cluster, self._review, self._train, self._results)
        count = last - first + 1
        for done, step in enumerate(range(first, last + 1)):
            runs[step](portion(progress, done / count, (done + 1) / count))
            following = Step(step + 1) if step < Step.RESULTS else None
            self.record = self.record.replace(next_step=following)
        return self.record

    def _preprocess(self, progress: Progress) -> None:
        progress(0, f"{self.record.name}: loading readings")
        record = self.record
        self._readings = stored_readings(self.project, record)
        prepared = pipeline.preprocess(
            record.name, self._readings, record.history, record.settings, progress
        )
        self.record = record.replace(prepared=self.cache.write(prepared), study=None)
        self._just_prepared = True

    def _cluster(self, progress: Progress) -> None:
        record = self.record
        clustering = pipeline.cluster(self._prepared, self._sisters, record.settings, progress)
        decisions, findings = record.decisions, record.decision_findings
        if decisions and record.clustering:
            try:
                old = self.cache.read(Clustering, record.clustering)
                decisions, findings = pipeline.carry_decisions(old, clustering, decisions)
            except DamagedPartError:
                text = "The earlier patterns were damaged, so the decisions on them have lapsed."
                decisions = ()
                findings = (Finding(code="decisions_lapsed", level="warning", text=text),)
        self.record = record.replace(
            clustering=self.cache.write(clustering),
            review=None,
            decisions=decisions,
            decision_findings=findings,
        )

    def _review(self, progress: Progress) -> None:
        record = self.record
        review = pipeline.review(
            self._prepared,
            self._sisters,
            self._clustering,
            record.decisions,
            record.settings,
            progress,
        )
        self.record = record.replace(review=self.cache.write(review))

    def _train(self, progress: Progress) -> None:
        record = self.record
        assert record.prepared and record.clustering and record.review
        review = self.cache.read(Review, record.review)
        training = pipeline.train(
            self._prepared, self._sisters, self._clustering, review, record.settings, progress
        )
        model = ModelRecord(
            settings=record.settings,
            decisions=record.decisions,
            trained_at=datetime.now().replace(microsecond=0),
            prepared=record.prepared,
            clustering=record.clustering,
            review=record.review,
            training=self.cache.write(training),
            health_model=self._health_model(),
        )
        self.record = record.replace(model=model, earlier_model=record.model)

    def _health_model(self) -> str:
        """A veto or another classifier leaves the health model, and so its results, standing."""
        record, model = self.record, self.record.model
        if (
            model
            and model.prepared == record.prepared
            and all(
                getattr(model.settings, k) == getattr(record.settings, k) for k in _HEALTH_SETTINGS
            )
        ):
            return model.health_model
        prepared = self._prepared
        if self._readings is None:
            self._readings = stored_readings(self.project, record, prepared.sampling)
        readings = between(self._readings, prepared.period.start, prepared.period.end)
        return self.cache.write(fit_health(readings, prepared, record.settings))

    def _results(self, progress: Progress) -> None:
        self.record = updated_results(
            self.project,
            self.record,
            progress,
            cache=self.cache,
            readings=self._readings,
            just_prepared=self._just_prepared,
        )

    @property
    def _prepared(self) -> Prepared:
        return self.cache.read(Prepared, self.record.prepared or "")

    @property
    def _clustering(self) -> Clustering:
        return self.cache.read(Clustering, self.record.clustering or "")

    @cached_property
    def _sisters(self) -> list[Sister]:
        sisters = []
        for sister in self.project.sisters_of(self.record):
            if sister.prepared and (sister.history.failures or sister.history.verdicts):
                try:
                    lender = _stored_sister(self.project.parts, sister.prepared)
                except DamagedPartError:
                    continue  # It is named when that pump is opened.
                sisters.append(replace(lender, pump=sister.name))
        return sisters


# A part never changes. Without this, each pump of a fleet would read the windows of all the others.
@lru_cache(maxsize=_MOST_SISTERS_KEPT)
def _stored_sister(parts: Parts, prepared: str) -> Sister:
    return as_sister(parts.read(Prepared, prepared))

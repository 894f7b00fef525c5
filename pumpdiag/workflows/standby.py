"""A pump's duty or standby partner, and when that partner ran."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from hashlib import sha256
from itertools import combinations

import numpy as np

from pumpdiag import __version__
from pumpdiag.analysis.preparation.routine_stops import as_spans, take_turns
from pumpdiag.analysis.quality.instruments import unbroken_runs
from pumpdiag.analysis.running.rule import is_running
from pumpdiag.analysis.spans import rows_after_gaps
from pumpdiag.domain.arrays import Array
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.inputs.readings import Times
from pumpdiag.domain.records.history import name_key
from pumpdiag.domain.records.settings import Step
from pumpdiag.domain.value import Value
from pumpdiag.project.folder import Project
from pumpdiag.project.schema import PumpRecord
from pumpdiag.workflows.readings import stored_readings
from pumpdiag.workflows.step_results import StepResults

_LAST_LETTER = re.compile(r"(?<=\d)\W?[a-z](?![a-z\d])|(?<=[\W_])[a-z]$")
"""As in P-101A, P-101A feed and Feed pump B."""
_LAST_DIGIT = re.compile(r"\d$")
_TELLING_WORD = re.compile(r"\b(?:north|south|east|west|duty|standby)\b|\d+$|[^\W\d_]+$")
_MOST_COMPARED = 6


@dataclass(frozen=True)
class Partner:
    name: str
    runs: Times | None
    """A start and an end for each. None until the partner has been through Preprocess."""

    @property
    def stamp(self) -> str:
        """Changes whenever its running does."""
        return "" if self.runs is None else sha256(self.runs.tobytes()).hexdigest()


class _Runs(Value):
    spans: Array
    step: timedelta


def partner_of(project: Project, pump: PumpRecord) -> Partner | None:
    """The one that a data sheet names, or else one with which it takes turns."""
    if declared := _declared(project, pump):
        runs = _runs_of(project, declared)
        return Partner(declared.name, runs.spans if runs else None)
    others = possible_partners(project, pump)
    if not others or not (own := _runs_of(project, pump)):
        return None
    alike, found = {other.name for other in _named_alike(project, pump)}, []
    for other in others:
        unlike = other.name not in alike
        runs = None if unlike and len(own.spans) < 2 else _runs_of(project, other)
        if runs and take_turns(own.spans, runs.spans, max(own.step, runs.step), unlike):
            found.append(Partner(other.name, runs.spans))
            if not unlike:
                return found[-1]
    # Two pairs that swap on one schedule cannot be told apart.
    return found[0] if len(found) == 1 else None


def possible_partners(project: Project, pump: PumpRecord) -> list[PumpRecord]:
    """The pumps on which `partner_of` depends, from the manifest alone."""
    if declared := _declared(project, pump):
        return [declared]
    others = _named_alike(project, pump) or _neighbours(project, pump)
    return [other for other in others if not _declared(project, other)]


def _neighbours(project: Project, pump: PumpRecord) -> list[PumpRecord]:
    """All of a small plant's pumps, or a few whose names differ in one word, if not paired by name.

    To compare every two pumps of a fleet would be slow, so that is done only when they learn.
    """
    group = [each for each in project.manifest.pumps if each.sensor_files]
    if len(group) > _MOST_COMPARED:
        stem = _stem(_TELLING_WORD, pump.name)
        group = [each for each in group if _stem(_TELLING_WORD, each.name) == stem]
    group = group if len(group) <= _MOST_COMPARED else []
    likely = project.find(pump.took_turns_with) if pump.took_turns_with else None
    by_name = {each.name: each for each in (*group, likely) if each and each.name != pump.name}
    return [each for each in by_name.values() if not _named_alike(project, each)]


def note_who_took_turns(project: Project) -> None:
    """Among a fleet's pumps that neither a name nor a data sheet pairs, over their training."""
    if len(project.manifest.pumps) <= _MOST_COMPARED:
        return
    runs = {}
    for pump in project.manifest.pumps:
        if pump.latest_run and not (_named_alike(project, pump) or _declared(project, pump)):
            with suppress(InputError):  # Its trouble is named when that pump is opened.
                prepared = StepResults(project, pump, pump.latest_run).prepared
                first, last = as_spans([prepared.period])[0]
                spans = np.r_[first, as_spans(prepared.stops).ravel(), last].reshape(-1, 2)
                runs[pump.name] = spans[spans[:, 0] < spans[:, 1]], prepared.sampling.step
    found: dict[str, list[str]] = {name: [] for name in runs}
    for (one, (own, step)), (other, (theirs, their_step)) in combinations(runs.items(), 2):
        if take_turns(own, theirs, max(step, their_step), as_a_rule=True):
            found[one].append(other)
            found[other].append(one)
    for name, others in found.items():
        only = others[0] if len(others) == 1 else None
        if only != project.pump(name).took_turns_with:
            project.put(project.pump(name).replace(took_turns_with=only))


def _declared(project: Project, pump: PumpRecord) -> PumpRecord | None:
    named = pump.data_sheet.standby_partner
    if named and (partner := project.find(named)) and partner.name != pump.name:
        return partner
    names = set(map(name_key, (pump.name, *pump.aliases)))
    for other in project.manifest.pumps:
        spare = other.data_sheet.standby_partner
        if spare and other.name != pump.name and name_key(spare) in names:
            return other
    return None


def _named_alike(project: Project, pump: PumpRecord) -> list[PumpRecord]:
    """Those whose names differ by a closing letter, or the only one that differs by a digit."""

    def alike(ending: re.Pattern[str]) -> list[PumpRecord]:
        stem = _stem(ending, pump.name)
        others = (other for other in project.manifest.pumps if other.name != pump.name)
        return [other for other in others if _stem(ending, other.name) == stem]

    numbered = alike(_LAST_DIGIT)
    return alike(_LAST_LETTER) or (numbered if len(numbered) == 1 else [])


@lru_cache(maxsize=10_000)
def _stem(ending: re.Pattern[str], name: str) -> str:
    return ending.sub("", name.casefold())


def _runs_of(project: Project, pump: PumpRecord) -> _Runs | None:
    """Kept apart from the pump's results, which depend on its partner's running in turn."""
    if (run := pump.latest_run) is None:
        return None
    data, name = pump.data, f"runs-{run.ids[Step.PREPROCESS]}"
    files = data.model_dump_json(include={"files", "tag_names", "unit_changes"}).encode()
    stamp = f"{__version__} {sha256(files).hexdigest()}"
    if runs := project.cache.load(_Runs, name, stamp):
        return runs
    with suppress(InputError):  # Its trouble is named when that pump is opened.
        prepared = StepResults(project, pump, run).prepared
        rule, step = prepared.running, prepared.sampling.step
        tags = {*rule.thresholds, *rule.fallback} or prepared.windows.tags[:1]
        readings = stored_readings(project, data, prepared.sampling, tags=tags)
        times = readings.times
        rows = unbroken_runs(is_running(readings, rule), rows_after_gaps(times, step))
        spans = np.column_stack([times[rows[:, 0]], times[rows[:, 1] - 1] + np.timedelta64(step)])
        runs = _Runs(spans=spans.astype("datetime64[us]"), step=step)
        project.cache.save(name, stamp, runs)
    return runs

"""How well a model has done: its track record in a line, and the tables of the Train step."""

import math
from collections.abc import Sequence
from datetime import timedelta
from statistics import median

from pumpdiag.domain.learning.evaluation import (
    Evaluation,
    FailureOutcome,
    LabellingScore,
    TrackRecord,
)
from pumpdiag.domain.records.history import UNSPECIFIED
from pumpdiag.domain.results.pump import EarlierModel, Learned
from pumpdiag.presentation.formats import counted, format_number, format_percent, format_roughly
from pumpdiag.presentation.table import Column, Columns, Table

VERDICTS = {
    "good": "Good",
    "fair": "Fair",
    "no_better_than_chance": "No better than chance",
    "too_few_failures": "Too few failures to tell",
}
_OUTCOMES = {
    "named": "Warned and named",
    "warned": "Warned, not named",
    "missed": "Missed",
    "not_tested": "Not tested",
}
_AUC_TIP = "How well the state is told from the rest: 1 is perfect and 0.5 is chance."
_AUC_NOTE = "AUC is 1 where a state is always told from the rest, and 0.5 for guessing."
_BACK_TEST = "Each failure is judged by a model that learned only from what came before it."


def track_record_line(record: TrackRecord) -> str:
    tested, warned = _tested(record), _warned(record)
    verdict, false_alarms = VERDICTS[record.verdict], ""
    if record.running_years:
        running = format_roughly(timedelta(days=365.25 * record.running_years))
        false_alarms = (
            f"{counted(record.false_alarms, 'false alarm')} in {running} of healthy running"
        )
    if not tested:
        return f"{verdict}: {'; '.join(filter(None, ['no failure to test on', false_alarms]))}."
    line = f"{verdict}: warned of {len(warned)} of {counted(len(tested), 'unseen failure')}"
    if (lead := _median_lead(record)) is not None:
        line += f", typically {format_roughly(lead)} ahead"
        line += " (not counting standby)" * any(outcome.standby for outcome in warned)
    if warned and any(outcome.mode != UNSPECIFIED for outcome in tested):
        named = _named(record)
        line += f", and named the mode of {named}" if named else ", but named no mode rightly"
    return "; ".join(filter(None, [line, false_alarms])) + "."


def outcomes_table(record: TrackRecord) -> Table:
    warning = "From the alarm to the failure, less stops of over a day."
    columns: Columns[FailureOutcome] = {
        Column("Failure", "time"): lambda o: o.start,
        Column("Mode", "mode"): lambda o: o.mode,
        Column("Outcome"): lambda o: _OUTCOMES[o.outcome],
        Column("Warning", "duration", tip=warning): _warning_time,
        Column("Called", "mode", tip="The mode that the alarm named."): lambda o: o.called,
        Column("Note"): lambda o: o.note,
    }
    nothing = "There is no failure to test the model on."
    return Table.listing("Back-test, by failure", record.outcomes, columns, _BACK_TEST, nothing)


def track_record_table(learned: Learned, earlier: EarlierModel | None = None) -> Table:
    """The model's figures, beside those of the model that it replaced."""
    models = {"Model in use": _figures(learned, learned.training.track_record)}
    if earlier:
        models["Earlier model"] = _figures(earlier, earlier.track_record)
    names = dict.fromkeys(name for figures in models.values() for name in figures)
    rows = ((name, *(figures.get(name) for figures in models.values())) for name in names)
    rows = (row for row in rows if any(cell is not None for cell in row[1:]))
    columns = (Column("Figure"), *(Column(name, "number") for name in models))
    note = (
        "These figures come from a back-test, which replays the history with models that knew only "
        f"the past. Its alarms are therefore not those of the model in use. {_AUC_NOTE}"
    )
    return Table.of("Track record", columns, rows, note)


def sensitivity_table(record: TrackRecord, in_use: float | None = None) -> Table:
    tested = _tested(record)
    columns = (
        Column("Setting", "number", "false alarms a year", decimals=2),
        Column("In use"),
        Column("False alarms", "count", tip="Raised in the back-test at this setting."),
        Column("Failures caught", "count"),
        Column("Failures missed"),
    )
    rows = (
        (
            option.false_alarms_per_year,
            "Yes" if option.false_alarms_per_year == in_use else "",
            option.false_alarms,
            len(option.caught),
            ", ".join(f"{o.mode} {o.start.date()}" for o in tested if o.start not in option.caught),
        )
        for option in record.sensitivity
    )
    note = "Accepting more false alarms catches failures earlier, and catches fainter ones."
    keys = (option.false_alarms_per_year for option in record.sensitivity)
    nothing = "The published method has no sensitivity to set: the default method has."
    return Table.of("Sensitivity", columns, rows, note, keys, nothing)


def confusion_table(evaluation: Evaluation) -> Table:
    counts = evaluation.confusion[evaluation.confusion.any(axis=1)]
    columns = (Column("Actual", "mode"), *(Column(f"Called {s}", "count") for s in counts.columns))
    note = f"Counts of windows. {evaluation.protocol}"
    return Table.of("Confusion matrix", columns, counts.itertuples(), note)


def combinations_table(evaluation: Evaluation) -> Table:
    scores = [(score.name, score) for score in evaluation.combinations]
    return _labelling_table("Combinations of patterns", scores, _AUC_NOTE)


def pfiff_comparison_table(evaluation: Evaluation) -> Table:
    scores = [(f"With PF-IFF: {s.name}", s) for s in evaluation.combinations if s.chosen]
    scores += [(f"Without: {s.name}", s.replace(chosen=False)) for s in evaluation.without_pfiff]
    note = f"Without PF-IFF, every window shortly before a failure counts as its mode. {_AUC_NOTE}"
    return _labelling_table("With and without PF-IFF", scores, note)


def run_ups_table(learned: Learned) -> Table:
    columns = (Column("Mode", "mode"), Column("Run-up", "duration"))
    note = "How long before a failure of each mode its signs show."
    rows = ((mode, length or "No signs") for mode, length in learned.training.run_ups.items())
    return Table.of("Run-ups", columns, rows, note, when_empty="No failure is on record.")


def _labelling_table(title: str, scores: Sequence[tuple[str, LabellingScore]], note: str) -> Table:
    states = list(dict.fromkeys(state for _, score in scores for state in score.aucs))
    aucs = (Column(name, "number", "AUC", _AUC_TIP, decimals=3) for name in [*states, "Mean"])
    rows = []
    for name, score in scores:
        known = [auc for auc in score.aucs.values() if not math.isnan(auc)]
        mean = sum(known) / len(known) if known else None
        rows.append((name, *map(score.aucs.get, states), mean, "Yes" if score.chosen else ""))
    return Table.of(title, (Column("Labelling"), *aucs, Column("In use")), rows, note)


def _figures(model: Learned | EarlierModel, record: TrackRecord) -> dict[str, object]:
    years, interval = record.running_years, record.warned_interval
    return {
        "Verdict": VERDICTS[record.verdict],
        "Trained": model.trained_at.replace(second=0, microsecond=0),
        "Method": f"{model.settings.method}, {model.settings.classifier.replace('_', ' ')}",
        "Failures tested": len(_tested(record)),
        "Warned of": len(_warned(record)),
        "Named rightly": _named(record),
        "Share warned of, 95 % interval": interval and " to ".join(map(format_percent, interval)),
        "Alarms at random would warn of": record.warned_by_chance,
        "Typical warning": _median_lead(record),
        "Years of healthy running tested": years,
        "False alarms": record.false_alarms,
        "False alarms a year of healthy running": record.false_alarms / years if years else None,
        "Running time in alarm": format_number(100 * record.alarm_share, "%", 1),
        **{f"AUC, {state}": auc for state, auc in record.aucs.items()},
    }


def _tested(record: TrackRecord) -> list[FailureOutcome]:
    return [outcome for outcome in record.outcomes if outcome.outcome != "not_tested"]


def _warned(record: TrackRecord) -> list[FailureOutcome]:
    return [outcome for outcome in record.outcomes if outcome.outcome in ("named", "warned")]


def _named(record: TrackRecord) -> int:
    return sum(outcome.outcome == "named" for outcome in record.outcomes)


def _warning_time(outcome: FailureOutcome) -> timedelta | None:
    """A fault does not grow on standby, so counting that time would overstate the warning."""
    return outcome.lead and outcome.lead - outcome.standby


def _median_lead(record: TrackRecord) -> timedelta | None:
    leads = [
        lead.total_seconds() for lead in map(_warning_time, _warned(record)) if lead is not None
    ]
    return timedelta(seconds=median(leads)) if leads else None

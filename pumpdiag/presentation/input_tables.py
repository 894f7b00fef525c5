"""What went into a result: tags and their quality, findings, settings and files."""

from collections.abc import Iterable
from datetime import timedelta

from pumpdiag.domain.durations import format_duration, parse_duration
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.data_check import DataCheck
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.records.imported_files import LogRecord, SensorRecord
from pumpdiag.domain.records.settings import Settings, Step
from pumpdiag.domain.records.tags import Tag, TagTable
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.presentation.formats import capitalised
from pumpdiag.presentation.table import Cell, Column, Table


def tags_table(prepared: Prepared, tags: TagTable) -> Table:
    """Each tag: whether the model uses it, and how good its data is."""
    columns = (
        Column("Tag"),
        Column("Unit"),
        Column("Used", tip="Whether the model learns from it."),
        Column("Grade", "state"),
        Column("Missing", "percent", decimals=1),
        Column("Usual low", "number"),
        Column("Median", "number"),
        Column("Usual high", "number"),
        Column("Reasons"),
    )
    choices = {choice.tag: choice for choice in prepared.choices}
    rows = []
    for check in prepared.check.tags:
        choice, tag = choices.get(check.tag), tags.get(check.tag) or Tag(name=check.tag)
        why = choice.reason if choice else ""
        reasons = [why, *(reason for reason in check.reasons if reason.lower() not in why.lower())]
        rows.append(
            (
                *(tag.label, tag.unit, "Yes" if choice and choice.kept else "No"),
                *(check.grade, check.missing_share, check.low, check.median, check.high),
                capitalised("; ".join(reason.rstrip(".") for reason in reasons if reason)),
            )
        )
    return Table.of("Tags", columns, rows, keys=(check.tag for check in prepared.check.tags))


def spans_table(title: str, spans: Iterable[Interval]) -> Table:
    """Gaps in the data, or stops that the log does not list."""
    shown = tuple(spans)
    columns = (Column("From", "time"), Column("To", "time"), Column("Length", "duration"))
    return Table.of(title, columns, ((s.start, s.end, s.end - s.start) for s in shown), keys=shown)


def corrections_table(check: DataCheck) -> Table:
    columns = (Column("Mode", "mode"), Column("Logged", "time"), Column("Stopped", "time"))
    rows = ((c.failure.mode, c.failure.start, c.stop) for c in check.corrections)
    title = "Logged times that differ from the stop"
    return Table.of(title, columns, rows, keys=check.corrections)


def all_findings(results: PumpResults) -> tuple[Finding, ...]:
    """Everything noticed about the pump's files, its model in use and its diagnosis."""
    steps = [results.prepared, results.prepared and results.prepared.check]
    parts: list[object] = [results, results.diagnosis, results.health]
    if learned := results.learned:
        steps = [learned.prepared, learned.prepared.check]
        parts += [learned.clustering, learned.review, learned.training, learned.health_model]
    parts += [*steps, *results.sensor_files, *results.logs]
    return tuple(finding for part in parts for finding in getattr(part, "findings", ()))


def is_damaged(results: PumpResults) -> bool:
    """Something that was saved for the pump could not be read."""
    return any(finding.code == "damaged_part" for finding in results.findings)


def no_model_sentence(results: PumpResults) -> str:
    if is_damaged(results):
        return "The saved results are damaged. Train the model again."
    return "No model has been trained."


def findings_table(findings: Iterable[Finding]) -> Table:
    """Warnings first."""
    distinct = {finding.text: finding for finding in findings}.values()
    shown = sorted(distinct, key=lambda finding: finding.level != "warning")
    rows = ((finding.level.capitalize(), finding.text) for finding in shown)
    return Table.of("Warnings and notes", (Column("Level"), Column("Finding")), rows, keys=shown)


def settings_table(settings: Settings) -> Table:
    columns = (Column("Setting", tip="As typed after --set."), Column("Value"), Column("Meaning"))
    fields = Settings.model_fields
    rows = ((key, _format_setting(value), fields[key].description) for key, value in settings)
    return Table.of("Settings", columns, rows, keys=fields)


def settings_in_use(results: PumpResults) -> Settings:
    """The model's settings, with those that apply without retraining as they are now."""
    trained = results.learned.settings if results.learned else results.settings
    later = {key: now for key, now in results.settings if Settings.step_of(key) == Step.RESULTS}
    return trained.replace(**later)


def model_table(results: PumpResults) -> Table | None:
    if not (learned := results.learned):
        return None
    columns = (
        Column("Method"),
        Column("Window"),
        Column("Trained", "time"),
        Column("Learned from", "time"),
        Column("Learned to", "time"),
        Column("Patterns", "count"),
        Column("Context", "count", "samples"),
        Column("Also learned from", tip="Sister pumps."),
    )
    prepared = learned.prepared
    row = (
        *(learned.settings.method, _format_setting(prepared.windows.length)),
        *(learned.trained_at.replace(second=0, microsecond=0), prepared.period.start),
        *(prepared.period.end, learned.clustering.k, learned.health_model.context),
        ", ".join(learned.training.sisters) or "No other pump",
    )
    return Table.of("Model", columns, [row])


def files_table(results: PumpResults) -> Table:
    columns = (
        Column("File"),
        Column("Holds"),
        Column("Imported", "time"),
        Column("From", "time"),
        Column("To", "time"),
        Column("Rows", "count"),
        Column("Read as", tip="The settings with which the file was read."),
        Column("SHA-256", tip="A fingerprint: the same file always gives the same one."),
    )
    files: list[SensorRecord | LogRecord] = [*results.sensor_files, *results.logs]
    rows = []
    for file in files:
        if isinstance(file, SensorRecord):
            holds, extent = "Readings", [file.period.start, file.period.end, file.rows]
        else:
            holds, extent = (
                "Failures",
                [None, None, file.rows or len(file.failures) + len(file.left_out)],
            )
        taken = ((key, value) for key, value in file.mapping if value not in (None, ()))
        reading = "  ".join(f"{key}={_format_setting(value)}" for key, value in taken)
        added = file.added.replace(second=0, microsecond=0)
        rows.append((file.name, holds, added, *extent, reading, file.sha256))
    return Table.of("Input files", columns, rows, keys=files)


def _format_setting(value: Cell | tuple[str, ...]) -> Cell:
    if isinstance(value, timedelta):
        short = format_duration(value)
        return short if parse_duration(short) == value else f"{value.total_seconds():.12g} s"
    if isinstance(value, tuple):
        return ", ".join(value) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:.12g}"
    return "automatic" if value is None else value

"""What went into a result: tags and their quality, findings, settings and files."""

from collections.abc import Iterable
from datetime import timedelta

from pumpdiag.domain.durations import format_exactly
from pumpdiag.domain.findings import Finding, warnings_first
from pumpdiag.domain.learning.data_check import DataCheck
from pumpdiag.domain.learning.prepared import Prepared
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.records.imported_files import LogRecord, SensorRecord
from pumpdiag.domain.records.settings import Settings, Step
from pumpdiag.domain.records.tags import TagTable, label_of
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.presentation.formats import capitalised
from pumpdiag.presentation.table import Cell, Column, Columns, Table


def tags_table(prepared: Prepared, tags: TagTable) -> Table:
    """Each tag: whether the model uses it, and how good its data is."""
    checks = {check.tag: check for check in prepared.check.tags}
    kept = {choice.tag for choice in prepared.choices if choice.kept}
    why = {choice.tag: choice.reason for choice in prepared.choices}
    columns: Columns[str] = {
        Column("Tag"): lambda tag: label_of(tags, tag),
        Column("Unit"): lambda tag: tags[tag].unit if tag in tags else "",
        Column("Used", tip="Whether the model learns from it."): lambda tag: (
            "Yes" if tag in kept else "No"
        ),
        Column("Grade", "state"): lambda tag: checks[tag].grade,
        Column("Missing", "percent", decimals=1): lambda tag: checks[tag].missing_share,
        Column("Usual low", "number"): lambda tag: checks[tag].low,
        Column("Median", "number"): lambda tag: checks[tag].median,
        Column("Usual high", "number"): lambda tag: checks[tag].high,
        Column("Reasons"): lambda tag: _reasons(why.get(tag, ""), checks[tag].reasons),
    }
    return Table.listing("Tags", checks, columns)


def _reasons(of_choice: str, of_grade: Iterable[str]) -> str:
    further = (reason for reason in of_grade if reason.lower() not in of_choice.lower())
    return capitalised("; ".join(reason.rstrip(".") for reason in (of_choice, *further) if reason))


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


def no_model_sentence(results: PumpResults) -> str:
    if results.damage:
        return "The saved results are damaged. Train the model again."
    return "No model has been trained."


def findings_table(findings: Iterable[Finding]) -> Table:
    shown = warnings_first(findings)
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
    cells = {
        Column("Method"): learned.settings.method,
        Column("Window"): _format_setting(learned.prepared.windows.length),
        Column("Trained", "time"): learned.trained_at.replace(second=0, microsecond=0),
        Column("Learned from", "time"): learned.prepared.period.start,
        Column("Learned to", "time"): learned.prepared.period.end,
        Column("Patterns", "count"): learned.clustering.k,
        Column("Context", "count", "samples"): learned.health_model.context,
        Column("Also learned from", tip="Sister pumps."): ", ".join(learned.training.sisters)
        or "No other pump",
    }
    return Table.of("Model", cells, [cells.values()])


def files_table(results: PumpResults) -> Table:
    columns: Columns[SensorRecord | LogRecord] = {
        Column("File"): lambda f: f.name,
        Column("Holds"): lambda f: "Readings" if isinstance(f, SensorRecord) else "Failures",
        Column("Imported", "time"): lambda f: f.added.replace(second=0, microsecond=0),
        Column("From", "time"): lambda f: f.period.start if isinstance(f, SensorRecord) else None,
        Column("To", "time"): lambda f: f.period.end if isinstance(f, SensorRecord) else None,
        Column("Rows", "count"): lambda f: (
            f.rows if isinstance(f, SensorRecord) else f.rows or len(f.failures) + len(f.left_out)
        ),
        Column("Read as", tip="The settings with which the file was read."): lambda f: "  ".join(
            f"{key}={_format_setting(value)}" for key, value in f.mapping.given.items()
        ),
        Column(
            "SHA-256", tip="A fingerprint: the same file always gives the same one."
        ): lambda f: f.sha256,
    }
    files: list[SensorRecord | LogRecord] = [*results.sensor_files, *results.logs]
    return Table.listing("Input files", files, columns)


def _format_setting(value: Cell | tuple[str, ...]) -> Cell:
    if isinstance(value, timedelta):
        return format_exactly(value)
    if isinstance(value, tuple):
        return ", ".join(value) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:.12g}"
    return "automatic" if value is None else value

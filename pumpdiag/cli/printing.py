"""Results on standard output, and findings on standard error."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from pumpdiag import api
from pumpdiag.cli.advice import advice
from pumpdiag.cli.json_output import alarm_json, print_json, pump_json, reliability_json
from pumpdiag.cli.text_table import print_rows
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.mapping import LogMapping, SensorMapping
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.results.pump import PumpResults, ReportOptions
from pumpdiag.domain.results.reliability import Reliability
from pumpdiag.presentation import health_study as study
from pumpdiag.presentation import reliability as worded
from pumpdiag.presentation.alarms import confidence_cell
from pumpdiag.presentation.assessment.pump_assessment import Assessment, assess
from pumpdiag.presentation.formats import listed
from pumpdiag.presentation.input_tables import all_findings
from pumpdiag.presentation.table import Column, Table


def show_pumps(
    project: Path, pump: str | None, outcome: api.Outcome | None, *, as_json: bool
) -> None:
    """The pumps that a job worked on, or else the one named, or else all."""
    summary = api.open_project(project)
    names = outcome.pumps if outcome else [pump] if pump else summary.pumps
    findings = list(outcome.findings if outcome else ())
    options = outcome.report_options if outcome else ReportOptions()
    described, alarms, watches = [], [], []
    logged = []
    for results in api.each_pump(project, names):
        assessment = assess(results, summary, options)
        if results.log_only and len(names) > 1:
            logged.append(pump_json(results, assessment))
            continue
        shown = _alarms(results, outcome)
        alarms += [alarm_json(results.name, alarm) for alarm in shown]
        watches += [alarm_json(results.name, watch) for watch in _watches(results, outcome)]
        described.append((assessment, shown, pump_json(results, assessment)))
        prefix = f"{results.name}: " if len(names) > 1 else ""
        findings += [f.replace(text=prefix + f.text) for f in _findings(results, outcome)]
    described.sort(key=lambda pump: pump[0].urgency)
    show_findings(findings)
    if as_json:
        pumps = [*(pump[2] for pump in described), *logged]
        print_json({"alarms": alarms, "watches": watches, "pumps": pumps, "findings": findings})
    else:
        for assessment, shown, _ in described:
            _show_pump(assessment, shown)
        if logged:
            names = [pump["name"] for pump in logged]
            print(f"With a log and no sensors: {listed(names)}. `pumpdiag reliability` ranks them.")


def show_reliability(
    reliability: Reliability, findings: Sequence[Finding], *, as_json: bool
) -> None:
    show_findings(findings)
    if as_json:
        print_json(reliability_json(reliability) | {"findings": findings})
        return
    print(worded.ranking_sentence(reliability), end="\n\n")
    _show_table(worded.ranking_table(reliability))
    headline = worded.headline_figures(reliability.overall, reliability.trend)
    print("The fleet")
    print_rows(list(headline), [list(headline.values())])
    print(worded.trend_sentence(reliability.trend), end="\n\n")
    if reliability.weibull:
        _show_table(worded.weibull_table(reliability))
    print(worded.counting_rule(reliability))


def show_findings(findings: Iterable[Finding]) -> None:
    for line in dict.fromkeys(f"{f.level.capitalize()}: {f.text}{advice(f)}" for f in findings):
        print(line, file=sys.stderr)


def wrote(*files: Path | str | None) -> None:
    for file in filter(None, files):
        print(f"Wrote {file}", file=sys.stderr)


def show_study(results: PumpResults) -> None:
    assert results.study
    show_findings(results.study.findings)
    for table in (study.class_table, study.ranking_table, study.context_table):
        _show_table(table(results.study))
    _show_table(study.comparison_table(results.study))


def show_settings() -> None:
    groups = (("The pump", Settings, ""), ("Sensor files", SensorMapping, ""))
    for title, kind, prefix in (*groups, ("Failure logs", LogMapping, "log.")):
        rows = [(prefix + key, field.description) for key, field in kind.model_fields.items()]
        print_rows((title, ""), rows)
        print()
    print_rows(("The site", ""), [("energy_price", "The price of a kWh, such as 0.12 EUR.")])
    print()
    names = [
        ("alias", "What the files call this pump, where that is not its name."),
        ("tag.NEW", "The earlier name of the tag that is now called NEW."),
    ]
    print_rows(("Names", ""), names)
    print("\nThe value `auto` puts a key back to its default.")


def _alarms(results: PumpResults, outcome: api.Outcome | None) -> tuple[Alarm, ...]:
    """Those of the time diagnosed, or else those still standing."""
    if outcome and results.name in outcome.alarms:
        return outcome.alarms[results.name]
    return tuple(alarm for alarm in results.alarms if alarm.active)


def _watches(results: PumpResults, outcome: api.Outcome | None) -> tuple[Alarm, ...]:
    period = outcome.periods.get(results.name) if outcome else None
    return tuple(
        watch
        for watch in results.watches
        if watch.active or (period and watch.overlaps(period.start, period.end))
    )


def _findings(results: PumpResults, outcome: api.Outcome | None) -> tuple[Finding, ...]:
    if outcome and not outcome.alarms:
        # The files' own findings come with the outcome, and those of earlier files are old news.
        from_files = {f for file in (*results.sensor_files, *results.logs) for f in file.findings}
        old = {finding.code for finding in from_files}
        return tuple(finding for finding in all_findings(results) if finding.code not in old)
    return (*results.findings, *(results.diagnosis.findings if results.diagnosis else ()))


def _show_pump(assessment: Assessment, alarms: tuple[Alarm, ...]) -> None:
    print(assessment.sentence)
    action = " ".join(filter(None, (assessment.action, assessment.by_when)))
    lines = {
        "Suspect": assessment.suspect_reasons,
        "Confidence": assessment.confidence,
        "Time left": assessment.time_left,
        "Also": " ".join(assessment.observations),
        "Action": action,
        "Track record": assessment.track_record,
    }
    for title, text in lines.items():
        if text:
            print(f"  {title}: {text}")
    if alarms:
        rows = [
            (
                alarm.start,
                "standing" if alarm.active else alarm.end,
                alarm.mode,
                Column("", "percent").format(confidence_cell(alarm)),
                ", ".join(dict.fromkeys(driver.tag for driver in alarm.drivers[:3])),
            )
            for alarm in alarms
        ]
        print()
        print_rows(("Alarm raised", "Cleared", "Mode", "Confidence", "Tags"), rows)
    print()


def _show_table(table: Table) -> None:
    print(table.title)
    print_rows([column.heading for column in table.columns], table.formatted())
    print(f"{table.note}\n" if table.note else "")

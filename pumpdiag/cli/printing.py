"""Results on standard output, and findings on standard error."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pumpdiag import api
from pumpdiag.cli.advice import advice
from pumpdiag.cli.json_output import alarm_json, print_json, pump_json, reliability_json
from pumpdiag.cli.text_table import print_rows
from pumpdiag.domain.findings import Finding
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.domain.records.mapping import LogMapping, SensorMapping
from pumpdiag.domain.records.settings import Settings
from pumpdiag.domain.results.pump import ProjectSummary, PumpResults, ReportOptions
from pumpdiag.domain.results.reliability import Reliability
from pumpdiag.presentation import health_study as study
from pumpdiag.presentation import reliability as worded
from pumpdiag.presentation.alarms import confidence_cell, mode_cell
from pumpdiag.presentation.assessment.pump_assessment import assess
from pumpdiag.presentation.fleet.brief import Brief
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
    briefs, log_only = [], []
    for brief, own_findings in _briefs_and_findings(summary, names, outcome, as_json):
        if brief.log_only and len(names) > 1:
            log_only.append(brief)
            continue
        briefs.append(brief)
        prefix = f"{brief.assessment.pump}: " if len(names) > 1 else ""
        findings += [finding.replace(text=prefix + finding.text) for finding in own_findings]
    by_urgency = sorted(briefs, key=lambda brief: brief.assessment.urgency)
    show_findings(findings)
    if as_json:
        alarms = [alarm_json(b, alarm) for b in briefs for alarm in _alarms(b, outcome)]
        watches = [alarm_json(b, watch) for b in briefs for watch in _watches(b, outcome)]
        pumps = [pump_json(brief) for brief in (*by_urgency, *log_only)]
        print_json({"alarms": alarms, "watches": watches, "pumps": pumps, "findings": findings})
        return
    for brief in by_urgency:
        _show_pump(brief, _alarms(brief, outcome))
    if unmonitored := listed(brief.assessment.pump for brief in log_only):
        print(f"With a log and no sensors: {unmonitored}. `pumpdiag reliability` ranks them.")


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
    _show_table(study.class_table(results.study))
    _show_table(study.ranking_table(results.study, results.tag_table))
    _show_table(study.context_table(results.study))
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


def _briefs_and_findings(
    summary: ProjectSummary, names: Sequence[str], outcome: api.Outcome | None, detailed: bool
) -> Iterator[tuple[Brief, Sequence[Finding]]]:
    """Full results are loaded only where the saved brief does not say enough."""
    options = outcome.report_options if outcome else ReportOptions()

    def brief_of(results: PumpResults) -> Brief:
        return Brief.of(results, assess(results, summary, options), detailed)

    if outcome and not outcome.alarms:  # It comes from learning, and not from diagnosing.
        for results in api.each_pump(summary.folder, names):
            yield brief_of(results), _findings_of_learning(results)
        return
    at_hand = outcome.briefs.values() if outcome else None
    for brief in at_hand or api.each_brief(summary.folder, names, detailed=detailed):
        if options.start and brief.diagnosed_until and brief.diagnosed_until < options.start:
            brief = brief_of(api.load_pump(summary.folder, brief.assessment.pump))
        yield brief, brief.findings


def _alarms(brief: Brief, outcome: api.Outcome | None) -> tuple[Alarm, ...]:
    """Those of the time diagnosed, or else those still standing."""
    if outcome and brief.assessment.pump in outcome.alarms:
        return outcome.alarms[brief.assessment.pump]
    return tuple(alarm for alarm in brief.alarms if alarm.active)


def _watches(brief: Brief, outcome: api.Outcome | None) -> tuple[Alarm, ...]:
    period = outcome.periods.get(brief.assessment.pump) if outcome else None
    return tuple(
        watch
        for watch in brief.watches
        if watch.active or (period and watch.overlaps(period.start, period.end))
    )


def _findings_of_learning(results: PumpResults) -> tuple[Finding, ...]:
    # The files' own findings come with the outcome, and those of earlier files were shown before.
    old = {f.code for file in (*results.sensor_files, *results.logs) for f in file.findings}
    return tuple(finding for finding in all_findings(results) if finding.code not in old)


def _show_pump(brief: Brief, alarms: tuple[Alarm, ...]) -> None:
    assessment = brief.assessment
    print(assessment.sentence)
    lines = {
        "Suspect": assessment.suspect_reasons,
        "Confidence": assessment.confidence,
        "Time left": assessment.time_left,
        "Also": " ".join(assessment.observations),
        "Action": assessment.action_and_deadline,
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
                mode_cell(alarm),
                Column("", "percent").format(confidence_cell(alarm)),
                ", ".join(dict.fromkeys(brief.labels.get(d.tag, d.tag) for d in alarm.drivers[:3])),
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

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
from pumpdiag.presentation.alarms import confidence_cell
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
    described, alarms, watches, logged = [], [], [], []
    for brief, results in _looks(summary, names, outcome, as_json):
        name = brief.assessment.pump
        content = pump_json(brief) if as_json else {"name": name}
        if brief.log_only and len(names) > 1:
            logged.append(content)
            continue
        shown = _alarms(brief, outcome)
        if as_json:
            alarms += [alarm_json(name, alarm) for alarm in shown]
            watches += [alarm_json(name, watch) for watch in _watches(brief, outcome)]
        described.append((brief, shown, content))
        prefix = f"{name}: " if len(names) > 1 else ""
        own = _of_learning(results) if results and _has_learned(outcome) else brief.findings
        findings += [finding.replace(text=prefix + finding.text) for finding in own]
    described.sort(key=lambda pump: pump[0].assessment.urgency)
    show_findings(findings)
    if as_json:
        pumps = [*(pump[2] for pump in described), *logged]
        print_json({"alarms": alarms, "watches": watches, "pumps": pumps, "findings": findings})
    else:
        for brief, shown, _ in described:
            _show_pump(brief, shown)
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


def _looks(
    summary: ProjectSummary, names: Sequence[str], outcome: api.Outcome | None, as_json: bool
) -> Iterator[tuple[Brief, PumpResults | None]]:
    """Full results are loaded only where the brief does not say enough."""
    options = outcome.report_options if outcome else ReportOptions()

    def in_full(results: PumpResults) -> tuple[Brief, PumpResults]:
        return Brief.of(results, assess(results, summary, options), as_json), results

    if _has_learned(outcome):
        yield from map(in_full, api.each_pump(summary.folder, names))
        return
    for brief in api.each_brief(summary.folder, names, detailed=as_json):
        if options.start and brief.diagnosed_until and brief.diagnosed_until < options.start:
            yield in_full(api.load_pump(summary.folder, brief.assessment.pump))
        else:
            yield brief, None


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


def _has_learned(outcome: api.Outcome | None) -> bool:
    return bool(outcome and not outcome.alarms)


def _of_learning(results: PumpResults) -> tuple[Finding, ...]:
    # The files' own findings come with the outcome, and those of earlier files are old news.
    old = {f.code for file in (*results.sensor_files, *results.logs) for f in file.findings}
    return tuple(finding for finding in all_findings(results) if finding.code not in old)


def _show_pump(brief: Brief, alarms: tuple[Alarm, ...]) -> None:
    assessment = brief.assessment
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

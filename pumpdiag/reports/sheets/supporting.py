"""What each supporting sheet holds. A fleet's pumps share one sheet of each kind."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from pumpdiag import __version__
from pumpdiag.domain.records.history import Interval
from pumpdiag.domain.results.pump import Learned
from pumpdiag.domain.results.reliability import Reliability
from pumpdiag.presentation import (
    alarm_tables,
    input_tables,
    outages,
    patterns,
    reliability,
    track_record,
)
from pumpdiag.presentation import health_study as study
from pumpdiag.presentation.comparisons import repairs_table
from pumpdiag.presentation.formats import listed
from pumpdiag.presentation.key_tags import signs_table
from pumpdiag.presentation.step_summaries import preprocess_sentence
from pumpdiag.presentation.table import Table
from pumpdiag.presentation.timeline import timeline_table
from pumpdiag.reports.charts import reliability_charts, result_charts, trends
from pumpdiag.reports.charts.histograms import histogram_blocks
from pumpdiag.reports.layout.book import ALL_PUMPS, Block, Book, Chapter, Charts
from pumpdiag.reports.layout.grid import LANDSCAPE, PORTRAIT, Paper
from pumpdiag.reports.layout.tables import by_pump, first_rows
from pumpdiag.reports.sheets.performance import performance_blocks
from pumpdiag.reports.subject import Subject

_LONGEST = 15
_MOST_HISTOGRAMS, _FLEET_HISTOGRAMS = 16, 4


@dataclass(frozen=True)
class Contents:
    """What the sheets are drawn from."""

    book: Book
    subjects: Sequence[Subject]
    reliability: Reliability | None

    def together(self, table_of: Callable[[Subject], Table | None]) -> Iterator[Block]:
        """One table for all the pumps."""
        tables = {s.name: table for s in self.subjects if (table := table_of(s))}
        yield by_pump(tables, named=len(self.subjects) > 1) if tables else self.no_model

    def if_any(self, table_of: Callable[[Subject], Table | None]) -> Iterator[Block]:
        """One table for all the pumps, unless it has no rows."""
        return (t for t in self.together(table_of) if isinstance(t, Table) and t.rows)

    @property
    def no_model(self) -> str:
        sentences = (input_tables.no_model_sentence(s.results) for s in self.subjects)
        return " ".join(dict.fromkeys(sentences))

    def in_turn(self, blocks_of: Callable[[Book, Subject], Iterable[Block]]) -> Iterator[Block]:
        """Each pump under a heading of its own."""
        for subject in self.subjects:
            if len(self.subjects) > 1:
                yield Chapter(subject.name)
            yield from blocks_of(self.book, subject)

    def models(
        self, blocks_of: Callable[[Book, Subject, Learned], Iterable[Block]]
    ) -> Iterator[Block]:
        def blocks(book: Book, subject: Subject) -> Iterable[Block]:
            if learned := subject.results.learned:
                return blocks_of(book, subject, learned)
            return [input_tables.no_model_sentence(subject.results)]

        return self.in_turn(blocks)


@dataclass(frozen=True)
class Sheet:
    section: str
    name: str
    blocks: Callable[[Contents], Iterable[Block]]
    """A sheet with no blocks is left out."""
    paper: Paper | None = None


def _of_model(table_of: Callable[[Learned], Table]) -> Callable[[Subject], Table | None]:
    return lambda s: table_of(s.results.learned) if s.results.learned else None


def _alarms(report: Contents) -> Iterator[Block]:
    return report.together(lambda s: alarm_tables.alarms_table(s.results, s.alarms))


def _notes(report: Contents) -> Iterator[Block]:
    return report.if_any(lambda s: outages.marks_table(s.within(s.results.history.marks)))


def _trends(report: Contents) -> Iterator[Block]:
    yield trends.EXPLANATION
    # With the model's two charts, this fills two pages for a single pump, or one per fleet pump.
    tags = 4 if len(report.subjects) == 1 else 1
    yield from report.in_turn(lambda book, subject: trends.trend_blocks(book, subject, tags))


def _timeline(report: Contents) -> Iterator[Block]:
    return report.together(
        lambda s: timeline_table(d, s.start, s.end) if (d := s.results.diagnosis) else None
    )


def _failures(report: Contents) -> Iterator[Block]:
    def table(subject: Subject) -> Table:
        failures = subject.results.history.failures
        known = subject.outages or subject.within(map(outages.as_logged, failures))
        logged = outages.outages_table(
            (o for o in known if o.kind == "logged"), "Failures", failures
        )
        return replace(logged, when_empty="No failure is on record for the report's period.")

    return report.together(table)


def _detected(report: Contents) -> Iterator[Block]:
    if any(outage.kind == "detected" for s in report.subjects for outage in s.outages):
        yield "Outages that the readings show and the failure log does not."
        yield from report.together(
            lambda s: outages.outages_table(o for o in s.outages if o.kind == "detected")
        )


def _repairs(report: Contents) -> Iterator[Block]:
    return report.if_any(lambda s: repairs_table(s.within(s.results.repairs), s.results.tag_table))


def _reliability(report: Contents) -> Iterator[Block]:
    book, subjects = report.book, report.subjects
    figures = report.reliability
    if figures is None:
        yield "There are no reliability figures: no log or diagnosed readings cover the period."
        return
    yield reliability.reliability_table(figures)
    recovered = [
        (subject.name if len(subjects) > 1 else "", outage)
        for subject in subjects
        for outage in subject.outages
        if outage.kind != "stop"
        and outage.end_source in ("logged", "detected")
        and not outage.standby
    ]
    if recovered:
        yield reliability_charts.recovery_chart(
            book, sorted(recovered, key=lambda pair: pair[1].start)
        )
    if figures.overall.failures:
        yield reliability.pareto_table(figures)
        pareto = reliability_charts.pareto_chart(book, figures)
        yield Charts([pareto, reliability_charts.downtime_chart(book, figures)])
        yield reliability.weibull_table(figures)
        if figures.weibull:
            yield Charts([reliability_charts.weibull_chart(book, figures.weibull)], 300)
        yield reliability.trend_sentence(figures.trend)
        if figures.trend:
            yield Charts([reliability_charts.trend_chart(book, figures.trend)], 260)


def _patterns(report: Contents) -> Iterator[Block]:
    yield (
        "The history is cut into windows of equal length, and those in which the tags behave "
        "alike form a pattern. Where the engineer has made no decision, the proposal stands."
    )
    if any(s.results.learned and s.results.learned.training.sisters for s in report.subjects):
        yield "The windows are the pump's own. The failures include those of its sister pumps."
    yield from report.together(_patterns_of)


def _patterns_of(subject: Subject) -> Table | None:
    learned, tags = subject.results.learned, subject.results.tag_table
    return patterns.patterns_table(learned.clustering, learned.review, tags) if learned else None


def _pfiff(book: Book, subject: Subject, learned: Learned) -> Iterator[Block]:
    if sisters := learned.training.sisters:
        yield f"The counts include windows of its sister pumps: {listed(sisters)}."
    yield patterns.pfiff_table(learned.review)


def _back_test(report: Contents) -> Iterator[Block]:
    return report.if_any(_of_model(lambda m: track_record.outcomes_table(m.training.track_record)))


def _model(book: Book, subject: Subject, learned: Learned) -> Iterator[Block]:
    record = learned.training.track_record
    yield track_record.track_record_line(record)
    tables = [
        track_record.track_record_table(learned, subject.results.earlier),
        track_record.run_ups_table(learned),
        track_record.sensitivity_table(record, learned.settings.false_alarms_per_year),
    ]
    yield from (table for table in tables if table.rows)


def _evaluation(book: Book, subject: Subject, learned: Learned) -> Iterator[Block]:
    if evaluation := learned.training.evaluation:
        if evaluation.curves:
            yield Charts([result_charts.roc_chart(book, evaluation)], 260)
        tables = [
            track_record.confusion_table(evaluation),
            track_record.pfiff_comparison_table(evaluation),
        ]
        if len(evaluation.combinations) > 1:
            tables.append(track_record.combinations_table(evaluation))
        yield from (table for table in tables if table.rows)
    else:
        yield "There is no failure against which to compare models."
    if learned.clustering.silhouettes:
        yield Charts([result_charts.silhouette_chart(book, learned.clustering)], 200)


def _studies(report: Contents) -> Iterator[Block]:
    def blocks(book: Book, subject: Subject) -> Iterator[Block]:
        if not (studied := subject.results.study):
            yield "The health study has not been run for this pump."
            return
        yield study.class_table(studied)
        if studied.comparison.empty:
            yield studied.protocol
            return
        yield Charts([result_charts.context_chart(book, study.context_table(studied))], 200)
        yield study.comparison_table(studied)

    if any(subject.results.study for subject in report.subjects):
        yield from report.in_turn(blocks)


def _histograms(report: Contents) -> Iterator[Block]:
    alone = len(report.subjects) == 1
    for subject in report.subjects:
        if (studied := subject.results.study) and studied.histograms:
            if not alone:
                yield Chapter(subject.name)
            most = _MOST_HISTOGRAMS if alone else _FLEET_HISTOGRAMS
            yield from histogram_blocks(report.book, subject, studied, most)


def _ranking(book: Book, subject: Subject, learned: Learned) -> Iterator[Block]:
    studied, tags = subject.results.study, subject.results.tag_table
    ranked = study.ranking_table(studied, tags) if studied and studied.ranking else None
    table = ranked or signs_table(learned, tags)
    if table.rows:
        yield result_charts.ranking_chart(book, table)
    yield table


def _tags(report: Contents) -> Iterator[Block]:
    def table(subject: Subject) -> Table | None:
        results = subject.results
        prepared = results.learned.prepared if results.learned else results.prepared
        return input_tables.tags_table(prepared, results.tag_table) if prepared else None

    yield "Each tag in the data that the model learned from."
    yield from report.together(table)


def _data_notes(report: Contents) -> Iterator[Block]:
    def faults(subject: Subject) -> Table:
        diagnosis = subject.results.diagnosis
        found = subject.within(diagnosis.instrument_faults if diagnosis else ())
        return alarm_tables.instrument_summary_table(found, subject.results.tag_table)

    yield from report.in_turn(_pump_notes)
    for table in report.if_any(faults):
        if len(report.subjects) > 1:
            yield ALL_PUMPS
        yield table


def _pump_notes(book: Book, subject: Subject) -> Iterator[Block]:
    results = subject.results
    tables = [input_tables.findings_table(input_tables.all_findings(results))]
    if results.learned:
        yield preprocess_sentence(results.learned.prepared)
        tables.append(input_tables.corrections_table(results.learned.prepared.check))
    if results.health:
        tables.append(_longest("Gaps in the data", subject.within(results.health.gaps)))
        stops = [outage for outage in subject.outages if outage.kind == "stop"]
        tables.append(_longest("Stops that were not failures", stops))
    yield tables[0]
    yield from (table for table in tables[1:] if table.rows)


def _longest(title: str, spans: Iterable[Interval]) -> Table:
    ranked = sorted(spans, key=lambda span: span.start - span.end)
    ranked[:_LONGEST] = sorted(ranked[:_LONGEST], key=lambda span: span.start)
    return first_rows(input_tables.spans_table(title, ranked), _LONGEST, "They are the longest.")


def _provenance(report: Contents) -> Iterator[Block]:
    yield (
        f"Written by pumpdiag {__version__}. To reproduce the result, train on these files up "
        "to 'Learned to', with the values on the Settings sheet, the failure history and the "
        "decisions on the Patterns sheet. Then diagnose the later files."
    )
    yield from report.together(lambda s: input_tables.model_table(s.results))
    yield from report.together(lambda s: input_tables.files_table(s.results))


def _settings(report: Contents) -> Iterator[Block]:
    tables = {
        s.name: input_tables.settings_table(input_tables.settings_in_use(s.results))
        for s in report.subjects
    }
    alike = len(set(tables.values())) == 1
    same = " They are the same for every pump." if alike and len(tables) > 1 else ""
    yield f"The settings with which the model in use was trained.{same}"
    yield by_pump(tables, named=not alike)


SHEETS = (
    Sheet("alarms", "Alarms", _alarms, LANDSCAPE),
    Sheet("alarms", "Notes", _notes),
    Sheet("trends", "Trends", _trends, LANDSCAPE),
    Sheet("trends", "Diagnosis", _timeline),
    Sheet("performance", "Performance", lambda r: performance_blocks(r.book, r.subjects), PORTRAIT),
    Sheet("failures", "Failures", _failures),
    Sheet("failures", "Detected outages", _detected),
    Sheet("failures", "Repairs", _repairs),
    Sheet("failures", "Reliability", _reliability, PORTRAIT),
    Sheet("patterns", "Patterns", _patterns),
    Sheet("patterns", "PF-IFF", lambda report: report.models(_pfiff)),
    Sheet("model", "Track record", lambda report: report.models(_model), PORTRAIT),
    Sheet("model", "Back-test", _back_test),
    Sheet("model", "Model evaluation", lambda report: report.models(_evaluation), PORTRAIT),
    Sheet("model", "Health study", _studies, PORTRAIT),
    Sheet("sensors", "Sensor ranking", lambda report: report.models(_ranking)),
    Sheet("sensors", "Histograms", _histograms, PORTRAIT),
    Sheet("quality", "Data quality", _tags),
    Sheet("quality", "Data notes", _data_notes, PORTRAIT),
    Sheet("provenance", "Provenance", _provenance, LANDSCAPE),
    Sheet("provenance", "Settings", _settings, PORTRAIT),
)

import re
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from openpyxl import load_workbook
from PIL import Image

from pumpdiag import __version__
from pumpdiag.analysis.health.study import study_health
from pumpdiag.domain.errors import InputError
from pumpdiag.domain.records.history import AlarmVerdict
from pumpdiag.domain.results.pump import PumpResults
from pumpdiag.presentation.alarms import confidence_cell
from pumpdiag.presentation.assessment.pump_assessment import assess
from pumpdiag.presentation.colours import mode_colour
from pumpdiag.presentation.report_sections import SECTIONS
from pumpdiag.presentation.table import Column, Table
from pumpdiag.reports.charts.axes import value_axis
from pumpdiag.reports.layout.tables import cells_of
from pumpdiag.reports.sheets.supporting import SHEETS
from tests.presentation import pumps
from tests.presentation.pumps import DAY, HISTORY, degrading, healthy, project_for
from tests.reports.sheets import (
    bound_values,
    chart_titled,
    main_table,
    report,
    row_of,
    text_of,
    words,
    write,
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.xlsx"
    write(path, degrading())
    return path


@pytest.fixture(scope="module")
def book(path):
    return load_workbook(path)


def test_the_first_sheet_is_the_assessment_on_one_page(book):
    sheet, found = book.worksheets[0], assess(degrading(), project_for(degrading()))
    assert row_of(sheet, "Alarm")[0] == found.sentence
    assert row_of(sheet, "Severity")[0] == f"{found.severity}. {found.basis}"
    assert row_of(sheet, "Action")[0] == found.action
    assert row_of(sheet, "By when")[0] == found.by_when
    assert row_of(sheet, "Confidence")[0] == found.confidence
    assert row_of(sheet, "Track record")[0] == found.track_record
    assert row_of(sheet, "P-1")[:2] == (degrading().period.start, degrading().period.end)
    for driver in found.evidence:
        _, actual, expected, unit, _ = row_of(sheet, driver.tag)
        assert (actual, expected) == pytest.approx((driver.actual, driver.expected), rel=1e-3)
        assert unit == pumps.UNITS[driver.tag]
    assert all(field in text_of(sheet) for field in ("Author", "Work order", "As-found condition"))
    assert (sheet.page_setup.fitToWidth, sheet.page_setup.fitToHeight) == (1, 1)
    assert len(sheet._charts) == 3


def test_the_first_sheet_links_to_every_supporting_sheet(book):
    links = [c.hyperlink.location for row in book.worksheets[0].rows for c in row if c.hyperlink]
    assert links == [f"'{name}'!A1" for name in book.sheetnames[1:-1]]
    assert {sheet.section for sheet in SHEETS} == set(SECTIONS)


def test_failures_and_alarms_are_the_results_as_dates_and_numbers(book):
    failures = main_table(book["Failures"])
    assert failures["Onset"] == [failure.start for failure in HISTORY.failures]
    assert failures["Mode"] == [failure.mode for failure in HISTORY.failures]
    hours = [(failure.end - failure.start) / timedelta(hours=1) for failure in HISTORY.failures]
    assert failures["Duration (h)"] == pytest.approx(hours, abs=0.01)

    alarms, newest_first = main_table(book["Alarms"]), degrading().diagnosis.alarms[::-1]
    assert alarms["Raised"] == [alarm.start for alarm in newest_first]
    shown = [a.confidence if a.calibrated else confidence_cell(a) for a in newest_first]
    assert alarms["Confidence"] == pytest.approx(shown, abs=1e-3)


def test_the_heat_map_holds_the_scores_and_is_darkest_at_the_highest(book):
    review, mode = degrading().review, HISTORY.modes[0]
    table = main_table(book["PF-IFF"])
    assert table[f"{mode} (windows)"] == review.counts[mode].tolist()
    backed = review.scores[mode].where(review.counts[mode] > 0)
    np.testing.assert_allclose(np.array(table[f"{mode} (score)"], float), backed, atol=1e-4)
    column = list(table).index(f"{mode} (score)")
    cells = [row[column] for row in book["PF-IFF"][book["PF-IFF"].auto_filter.ref][1:]]
    fills = [
        c.fill.fgColor.rgb for c in sorted((c for c in cells if c.value), key=lambda c: c.value)
    ]
    assert fills == sorted(fills, reverse=True)
    assert fills[-1] != next(cell for cell in cells if not cell.value).fill.fgColor.rgb


def test_reliability_track_record_and_provenance_are_the_results(book):
    overall = degrading().reliability.overall
    failures, *_, mtbf, _, availability = row_of(book["Reliability"], "All failures")
    assert failures == overall.failures
    assert mtbf == pytest.approx(overall.mtbf / DAY, abs=0.01)
    assert availability == pytest.approx(overall.availability, abs=1e-5)
    record = degrading().learned.training.track_record
    assert row_of(book["Track record"], "False alarms")[0] == record.false_alarms
    assert degrading().sensor_files[0].sha256 in row_of(book["Provenance"], "export.csv")
    assert __version__ in text_of(book["Provenance"])
    assert row_of(book["Settings"], "classifier")[0] == "svm"


def test_every_chart_is_bound_to_cells_and_has_titled_axes(book):
    charts = [chart for sheet in book for chart in sheet._charts]
    titles = " ".join(words(chart.title) for chart in charts)
    for wanted in ("Fault magnitude", "Recovery", "Pareto", "Silhouette", "ROC", "tags that tell"):
        assert wanted in titles
    for chart in charts:
        assert words(chart.x_axis.title)
        assert words(chart.y_axis.title)
        for series in chart.series:
            source = series.yVal or series.val
            cells = [value for value in bound_values(book, source) if value is not None]
            assert cells
            assert [float(point.v) for point in source.numRef.numCache.pt] == cells


def test_charts_avoid_the_defaults_that_excel_draws_badly(path):
    with ZipFile(path) as archive:
        charts = [archive.read(n).decode() for n in archive.namelist() if "charts/chart" in n]
    assert len(charts) > 10
    for xml in charts:
        assert len(re.findall(r'<delete val="0"', xml)) >= 2
        assert xml.count('<overlay val="0"') == xml.count("<title>") + xml.count("<legend>")
        assert '<plotVisOnly val="0"' in xml
        assert '<smooth val="1"' not in xml
        assert '<roundedCorners val="0"' in xml


def test_a_trend_keeps_its_extremes_and_marks_each_onset_in_the_modes_colour(book):
    chart = book["Trends"]._charts[0]
    readings = pumps.until(degrading().period.end).values[words(chart.title).split()[1]]
    series = {series.tx.v: series for series in chart.series}
    drawn = np.array(bound_values(book, series["Actual"].yVal), float)
    assert len(drawn) < len(readings) / 20
    assert np.nanmax(drawn) == pytest.approx(np.nanmax(readings))
    assert np.nanmin(drawn) == pytest.approx(np.nanmin(readings), abs=1e-6)
    assert "reduced" in text_of(book["Trends"])
    assert "Recovery" in series
    for mode in HISTORY.modes:
        marked = bound_values(book, series[mode].xVal)
        starts = [failure.start for failure in HISTORY.failures if failure.mode == mode]
        assert all(abs(a - b).total_seconds() < 1 for a, b in zip(marked, starts, strict=True))
        assert series[mode].marker.spPr.solidFill.srgbClr == mode_colour(mode, HISTORY.modes)[1:]


def test_the_pareto_counts_failures_by_mode(book):
    (series,) = chart_titled(book["Reliability"], "Pareto").series
    drawn = dict(zip(bound_values(book, series.cat), bound_values(book, series.val), strict=True))
    assert drawn == {m: sum(f.mode == m for f in HISTORY.failures) for m in HISTORY.modes}


def test_sheets_are_set_up_for_reading_and_printing(book):
    for sheet in book:
        assert sheet.print_area
        assert "&P" in sheet.oddFooter.right.text
    lists = ("Alarms", "Diagnosis", "Failures", "Patterns", "PF-IFF", "Data quality", "Provenance")
    lists += ("Back-test",)
    for name in (*lists, "Track record", "Sensor ranking", "Data notes"):
        header = book[name][book[name].auto_filter.ref][0][0].row
        assert book[name].freeze_panes == (f"A{header + 1}" if name in lists else None)
        assert book[name].print_title_rows == f"${header}:${header}"


@given(st.floats(0.001, 1000), st.integers(0, 3))
@example(0.88648, 3)
def test_a_number_shows_as_it_does_in_the_app(number, places):
    assume(abs(number * 10**places % 1 - 0.5) > 1e-5)
    column = Column("", "number", decimals=places)
    ((entry,),) = cells_of(Table.of("", [column], [[number]]), ()).rows
    shown = Decimal(repr(entry.value)).quantize(Decimal(10) ** -places, ROUND_HALF_UP)
    assert f"{shown:,}" == column.format(number)


def test_the_engineer_picks_sections_and_period_and_adds_site_logo_and_verdicts(tmp_path):
    failure = HISTORY.failures[4]
    alarm = next(a for a in degrading().diagnosis.alarms if a.end > failure.start - DAY)
    verdict = AlarmVerdict(
        start=alarm.start, end=alarm.end, mode=alarm.mode, verdict="confirmed", note="Seen on site"
    )
    results = replace(degrading(), history=HISTORY.replace(verdicts=[verdict]))
    logo = BytesIO()
    Image.new("RGB", (600, 100)).save(logo, "png")
    project = project_for(results, site="North & South", logo=logo.getvalue(), simulated=True)
    period = {"start": failure.start - 20 * DAY, "end": failure.start + 10 * DAY}
    book = report(tmp_path, results, project=project, sections=("alarms", "failures"), **period)

    assert book.sheetnames == ["Summary", "Alarms", "Failures", "Reliability", "Chart data"]
    assert main_table(book["Failures"])["Onset"] == [failure.start]
    assert {"Confirmed", "Seen on site"} <= set(row_of(book["Alarms"], alarm.start))
    assert "North & South" in text_of(book["Summary"])
    assert "Simulated" in text_of(book["Summary"])
    assert len(book["Summary"]._images) == 1


def test_a_log_of_free_text_modes_stays_within_excels_255_series(tmp_path):
    first = next(outage for outage in healthy().health.outages if outage.kind == "logged")
    outages = [first.replace(mode=f"Mode {number}") for number in range(300)]
    results = replace(healthy(), health=healthy().health.replace(outages=outages))
    book = report(tmp_path, results, sections=("trends",))
    onsets = [series for series in book["Trends"]._charts[0].series if series.errBars]
    assert len(onsets) == 11
    assert sum(len(bound_values(book, series.xVal)) for series in onsets) == 300


def test_a_study_adds_its_comparison_and_its_ranking(tmp_path):
    model, readings = pumps.model(), pumps.until(pumps.TRAINED_UNTIL)
    study = study_health(readings, model.prepared, HISTORY, model.settings)
    book = report(tmp_path, replace(healthy(), study=study), sections=("model", "sensors"))
    (series,) = book["Sensor ranking"]._charts[0].series
    assert bound_values(book, series.cat) == list(study.ranking)[:15]
    first = study.comparison.iloc[0]
    assert row_of(book["Health study"], first.model)[1] == pytest.approx(first.accuracy, abs=1e-5)

    charts = book["Histograms"]._charts
    assert [words(chart.title) for chart in charts] == list(study.ranking)[:16]
    histogram = next(h for h in study.histograms if h.tag == words(charts[0].title))
    assert [series.tx.v for series in charts[0].series] == list(histogram.counts)
    for series, counts in zip(charts[0].series, histogram.counts.values(), strict=True):
        assert bound_values(book, series.yVal)[::2] == pytest.approx(counts / sum(counts), abs=1e-4)


def test_a_pumps_page_gives_its_record_though_its_model_is_no_better_than_chance(tmp_path):
    pump = healthy()
    training = pump.learned.training
    training = training.replace(
        track_record=training.track_record.replace(verdict="no_better_than_chance")
    )
    text = text_of(
        report(
            tmp_path, replace(pump, learned=replace(pump.learned, training=training)), sections=()
        )["Summary"]
    )
    assert "no better than chance" in text
    figures = pump.reliability.overall
    assert f"\n{figures.failures}\n{100 * figures.availability:.2f} %\n" in text


@pytest.mark.parametrize("values", [[1, 1], [0, 0], [0.5], [], [-3, -3]])
def test_an_axis_has_a_range_though_its_values_are_all_alike(values):
    axis = value_axis("Accuracy", values, headroom=0)
    assert axis.low < axis.high
    assert all(axis.low <= value <= axis.high for value in values)


def test_an_unknown_section_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no section 'alarm'.*alarms"):
        write(tmp_path / "r.xlsx", healthy(), sections=("alarm",))


def test_a_fleet_report_has_its_evidence_only_when_asked(tmp_path):
    fleet = [replace(healthy(), name="Old"), PumpResults("Empty"), replace(degrading(), name="Bad")]
    book = report(tmp_path, *fleet, project=project_for(degrading()))
    shown = [sheet.title for sheet in book if sheet.sheet_state == "visible"]
    assert shown == ["Fleet", "Bad", "Empty", "Old", "Bad actors"]
    assert len(book["Fleet"]._charts) == 1
    assert "1. Now: Bad" in text_of(book["Fleet"])

    book = report(tmp_path, *fleet, project=project_for(degrading()), sections="all")
    assert main_table(book["Failures"])["Pump"].count("Old") == len(HISTORY.failures)
    assert row_of(book["Reliability"], "All failures")[0] == 2 * len(HISTORY.failures)
    assert set(main_table(book["Back-test"])["Pump"]) == {"Bad", "Old"}
    assert main_table(book["Settings"])["Setting"].count("classifier") == 1


def test_a_pump_with_no_failures_no_model_or_no_data_in_the_period_gets_a_report(tmp_path):
    book = report(tmp_path, pumps.without_failures())
    assert "no sign of trouble" in text_of(book["Summary"])
    assert "No failure" in text_of(book["Failures"])

    untrained = replace(healthy(), learned=None, diagnosis=None, health=None, trace=None)
    book = report(tmp_path, untrained)
    assert "Cannot tell" in text_of(book["Summary"])
    assert main_table(book["Failures"])["Onset"] == [f.start for f in HISTORY.failures]

    book = report(tmp_path, healthy(), start=datetime(2001, 1, 1), end=datetime(2001, 2, 1))
    assert "no data in the report's period" in text_of(book["Trends"])


def test_the_alarms_sheet_lists_the_limit_alarms_of_a_pump_with_no_model(tmp_path):
    whole = degrading()
    alarm = whole.alarms[-1].replace(mode="Unknown", limits_only=True)
    results = replace(whole, learned=None, diagnosis=None, unmodelled_alarms=(alarm,))
    assert "Past a limit" in text_of(report(tmp_path, results)["Alarms"])

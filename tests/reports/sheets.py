"""Writing a report and reading it back."""

from openpyxl import load_workbook

from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.domain.progress import silent
from pumpdiag.domain.results.pump import ReportOptions
from pumpdiag.presentation.fleet.overview import Fleet
from pumpdiag.reports.subject import Subject
from pumpdiag.reports.workbook import write_report
from tests.presentation.pumps import project_for, read


def write(path, *pumps, project=None, read=read, progress=silent, **options):
    project, options = project or project_for(pumps[0]), ReportOptions(**options)
    subjects = [Subject.of(lambda pump=pump: pump, project, options, read) for pump in pumps]
    assessments = {subject.name: subject.assessment for subject in subjects}
    fleet = Fleet({pump.name: pump for pump in pumps}, assessments, reliability(pumps))
    write_report(path, project, subjects, fleet, None, progress)


def report(folder, *pumps, **options):
    write(folder / "report.xlsx", *pumps, **options)
    return load_workbook(folder / "report.xlsx")


def main_table(sheet):
    """The filtered table, by column."""
    header, *rows = ([cell.value for cell in row] for row in sheet[sheet.auto_filter.ref])
    return {name: [row[place] for row in rows] for place, name in enumerate(header)}


def row_of(sheet, label):
    """The cells that follow a label in the first column."""
    return next(row[1:] for row in sheet.iter_rows(values_only=True) if row[0] == label)


def text_of(sheet):
    return "\n".join(str(value) for row in sheet.values for value in row if value is not None)


def bound_values(workbook, source):
    """The cells behind a chart's series."""
    name, cells = (source.numRef or source.strRef).f.rsplit("!", 1)
    return [row[0].value for row in workbook[name.strip("'")][cells.replace("$", "")]]


def words(title):
    return title.tx.rich.p[0].r[0].t


def chart_titled(sheet, start):
    return next(chart for chart in sheet._charts if words(chart.title).startswith(start))

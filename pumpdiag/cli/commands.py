"""What each command does. Its docstring is its help text."""

import sys
from argparse import Namespace
from datetime import datetime, time
from pathlib import Path
from tempfile import TemporaryDirectory

from pumpdiag import api
from pumpdiag.cli.progress_bar import progress_bar
from pumpdiag.domain.errors import InputError

# Printing needs pandas, and is imported late so that the window and --help do not wait for it.

_LONG = 200_000_000
"""Bytes of an export."""


def window(arguments: Namespace) -> int:
    if arguments.project is not None and not arguments.project.exists():
        cause = "There is no such project or command."
        raise InputError(cause, "`pumpdiag --help` lists the commands.", str(arguments.project))
    return _open_window(arguments.project)


def demo(arguments: Namespace) -> int:
    """Open a copy of the main sample, or write its report with no window."""
    if arguments.report is None:
        return _open_window(api.copy_sample())
    from pumpdiag.cli import printing

    # Even reading a project can refresh its caches, and the shipped sample must not change.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        sample = api.copy_sample(parent=scratch)
        with progress_bar() as progress:
            api.export_report(sample, arguments.report, progress=progress)
        printing.show_pumps(sample, None, None, as_json=False)
    printing.wrote(arguments.report)
    return 0


def inspect(arguments: Namespace) -> None:
    """Show how a file is read."""
    from pumpdiag.cli import inspection, printing

    if arguments.csv == "-" and arguments.json:
        raise InputError("--json and --csv - both need standard output.", "Give --csv a file name.")
    with progress_bar() as progress:
        read = api.inspect_file(
            arguments.file, arguments.kind, dict(arguments.set), progress=progress
        )
    printing.show_findings(read.findings)
    if arguments.csv == "-":
        api.export_inspection(read, sys.stdout.buffer)
        sys.stdout.flush()
        return
    if arguments.csv:
        api.export_inspection(read, arguments.csv, source=arguments.file)
        printing.wrote(arguments.csv)
    inspection.show(read, arguments.file, as_json=arguments.json)


def learn(arguments: Namespace) -> None:
    """Add files to a project, new or not, and run every step."""
    from pumpdiag.system.helper_process import helper_with

    # Reading a long export keeps both cores busy, so scikit-learn then loads while it is saved.
    # Only a little of the SciPy under it can load before the reading starts.
    is_long = any(f.is_file() and f.stat().st_size > _LONG for f in map(Path, arguments.sensors))
    modules = ["pumpdiag.analysis.steps.learn", "scipy.special" if is_long else "sklearn.cluster"]
    with helper_with(*modules), progress_bar() as progress:
        outcome = api.learn(
            arguments.project,
            pump=arguments.pump,
            sensors=arguments.sensors,
            failures=arguments.failures,
            tags=arguments.tags,
            datasheets=arguments.datasheets,
            settings=dict(arguments.set),
            report=arguments.report,
            replace=arguments.replace,
            progress=progress,
        )
    from pumpdiag.cli import printing

    printing.show_pumps(arguments.project, None, outcome, as_json=arguments.json)
    printing.wrote(arguments.report)


def diagnose(arguments: Namespace) -> None:
    """Add new exports and apply the saved model, with no retraining."""
    from pumpdiag.cli import printing

    _update_results(arguments.project)
    with progress_bar() as progress:
        outcome = api.diagnose(
            arguments.project,
            pump=arguments.pump,
            sensors=arguments.sensors,
            settings=dict(arguments.set),
            report=arguments.report,
            states=arguments.states,
            replace=arguments.replace,
            progress=progress,
        )
    printing.show_pumps(arguments.project, None, outcome, as_json=arguments.json)
    printing.wrote(arguments.report, arguments.states)


def undo(arguments: Namespace) -> None:
    """Take back the last import."""
    with progress_bar() as progress:
        files = api.undo_import(arguments.project, progress=progress)
    print(f"Took back {', '.join(files)}", file=sys.stderr)
    status(Namespace(**vars(arguments), pump=None))


def status(arguments: Namespace) -> None:
    """Show each pump's state, most urgent first."""
    from pumpdiag.cli import printing

    _update_results(arguments.project)
    printing.show_pumps(arguments.project, arguments.pump, None, as_json=arguments.json)


def report(arguments: Namespace) -> None:
    """Write the Excel report for one pump or the fleet, for any period."""
    from pumpdiag.cli import printing

    options = api.ReportOptions(
        start=_time(arguments.start, time.min),
        end=_time(arguments.end, time(23, 59, 59)),
        sections=arguments.sections,
    )
    _update_results(arguments.project)
    with progress_bar() as progress:
        api.export_report(
            arguments.project, arguments.target, arguments.pump, options, progress=progress
        )
    printing.wrote(arguments.target)


def performance(arguments: Namespace) -> None:
    """Show head, efficiency and energy against each pump's curve."""
    from pumpdiag.cli import printing
    from pumpdiag.cli.performance import show_performance

    for key, value in arguments.set:
        if key.strip().lower().replace("-", "_") != "energy_price":
            raise InputError(f"'{key}' cannot be set here.", "Only energy_price can.")
        api.set_energy_price(arguments.project, value)
    _update_results(arguments.project)
    if arguments.csv:
        target = sys.stdout.buffer if arguments.csv == "-" else arguments.csv
        with progress_bar() as progress:
            api.export_performance(arguments.project, target, arguments.pump, progress=progress)
    if arguments.csv == "-":
        sys.stdout.flush()
    else:
        show_performance(arguments.project, arguments.pump)
        printing.wrote(arguments.csv)


def reliability(arguments: Namespace) -> None:
    """Rank the pumps by failures, downtime and cost. It needs a log, and no sensors."""
    from pumpdiag.cli import printing

    with progress_bar() as progress:
        ranked = api.rank_pumps(
            arguments.project,
            failures=arguments.failures,
            datasheets=arguments.datasheets,
            settings=dict(arguments.set),
            start=_time(arguments.start, time.min),
            end=_time(arguments.end, time(23, 59, 59)),
            downtime_price=arguments.downtime_price,
            report=arguments.report,
            progress=progress,
        )
    printing.show_reliability(ranked.reliability, ranked.findings, as_json=arguments.json)
    printing.wrote(arguments.report)


def study(arguments: Namespace) -> None:
    """Compare the health states with other classifiers, and rank the tags."""
    from pumpdiag.cli import printing

    with progress_bar() as progress:
        api.study_health(arguments.project, arguments.pump, progress=progress)
        if arguments.report:
            pump = arguments.pump
            api.export_report(arguments.project, arguments.report, pump, progress=progress)
    printing.show_study(api.load_pump(arguments.project, arguments.pump))
    printing.wrote(arguments.report)


def restore(arguments: Namespace) -> None:
    """Go back to the model from before the last training."""
    with progress_bar() as progress:
        api.restore_model(arguments.project, arguments.pump, progress=progress)
    status(Namespace(**vars(arguments), json=False))


def pack(arguments: Namespace) -> None:
    """Pack a project into one file."""
    with progress_bar() as progress:
        print(api.pack_project(arguments.project, arguments.target, progress=progress))
    if warning := api.pack_warning(arguments.project):
        print(warning, file=sys.stderr)


def unpack(arguments: Namespace) -> None:
    """Unpack a project into a new folder."""
    with progress_bar() as progress:
        print(api.unpack_project(arguments.packed, arguments.project, progress=progress))


def settings(arguments: Namespace) -> None:
    """List the keys that --set takes."""
    from pumpdiag.cli import printing

    printing.show_settings()


def _update_results(project: Path) -> None:
    if not api.is_up_to_date(project):
        with progress_bar() as progress:
            api.update_results(project, progress=progress)


def _open_window(project: Path | None) -> int:
    from pumpdiag.gui.app import run

    return run(project)


def _time(typed: str | None, time_of_day: time) -> datetime | None:
    if typed is None:
        return None
    moment = api.read_time(typed, time_of_day)
    if not typed.startswith(str(moment.year)):  # A day taken for the month must be seen.
        print(f"{typed} is read as {moment.day} {moment:%B %Y}.", file=sys.stderr)
    return moment

"""Times each job through the API, with the libraries loaded: api_jobs PLANT PROJECT."""

import sys
import time
from pathlib import Path

from pumpdiag import api


def jobs(plant, project):
    report = project.with_suffix(".xlsx")
    files = {"sensors": plant / "history.csv", "failures": plant / "failures.csv"}
    yield "First run, to the workbook", lambda: api.learn(project, **files, report=report)
    yield "Reopen", lambda: api.assess(api.load_pump(project), api.open_project(project))
    yield "Add a week and diagnose", lambda: api.diagnose(project, sensors=plant / "future.csv")
    abnormal = next(p.pattern for p in api.load_pump(project).review.patterns if p.assigned)

    def veto():
        api.set_decisions(project, None, [api.PatternDecision(pattern=abnormal, action="veto")])
        api.run_steps(project)

    yield "Veto, to new results", veto
    yield "Export the report", lambda: api.export_report(project, report)
    yield "Health study", lambda: api.study_health(project)


def main(plant, project):
    api.warm_up()
    first = None
    for name, job in jobs(plant, project):
        started = time.perf_counter()
        job()
        seconds = time.perf_counter() - started
        first = first or seconds
        print(f"{name:<28}{seconds:6.2f} s{seconds / first:5.0%} of the first run")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""Each pump's performance, in words and figures."""

from pathlib import Path

from pumpdiag import api
from pumpdiag.cli.text_table import print_rows
from pumpdiag.presentation import performance as wording
from pumpdiag.presentation.formats import listed


def show_performance(project: Path, pump: str | None) -> None:
    logged = []
    for results in api.each_pump(project, [pump] if pump else api.open_project(project).pumps):
        if results.log_only:
            logged.append(results.name)
            continue
        performance, price = results.performance, results.energy_price
        if not performance:
            damage = [finding.text for finding in results.damage]
            print(f"{results.name}: {' '.join(damage) or wording.NO_TAGS}\n")
            continue
        print(f"{results.name}: " + "\n  ".join(wording.performance_sentences(performance, price)))
        table = wording.standing_table(performance, price)
        if table.rows:
            print()
            print_rows([column.heading for column in table.columns], table.rows)
            print()
        basis = wording.basis_sentences(performance, results.tag_table)
        for line in filter(None, [table.note, basis, *wording.lack_sentences(performance, price)]):
            print(f"  {line}")
        print()
    if logged:
        print(f"With a log and no sensors: {listed(logged)}.")

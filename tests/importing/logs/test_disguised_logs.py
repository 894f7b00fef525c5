"""Long logs of known content, with their columns shuffled, renamed, translated and thinned."""

import csv
import random
from collections import Counter
from datetime import datetime, timedelta

import pytest

from pumpdiag import api

HEADINGS = {
    "pump": ["Equipment", "Asset No", "Machine_ID", "unit_num", "Equipo", "Laite", "Насос", "c7"],
    "mode": ["Failure mode", "Cause", "Motivo", "Schadensbild", "Vika", "Причина", "c3"],
    "start": ["Start", "Date", "Event Date", "Início", "Beginn", "Alkoi", "Начало", "c1"],
    "end": ["End", "Back in service", "Fim", "Ende", "Päättyi", "Конец", "c2"],
    "type": ["Work type", "Order Type", "Tipo de orden", "Auftragsart", "Työlaji", "c4"],
    "order": ["Order", "WONUM", "Nota", "Tilaus", "c5"],
    "crew": ["Shift", "Technician", "Vuoro", "c6"],
    "area": ["Area", "Location", "Unit", "Alue", "c8"],
    "code": ["Code", "Koodi", "c9"],
    "late": ["Reviewed", "Timeline", "c10"],
    "note": ["Comments", "Huom", "c11"],
}
PUMPS = [
    lambda n: f"P-{101 + n}",
    lambda n: str(10004560 + n),
    lambda n: str(n),
    lambda n: f"W{21 + n}",
    lambda n: f"Syöttö {'ABCDEFGHJKLM'[n]}",
]
MODES = [("Seal leak", "Bearing", "Low output"), ("Vuoto", "Laakeri", "Tukos"), ("Течь", "Износ")]
TYPES = [("CM", "PM"), ("Corrective", "Preventive"), ("PM02", "PM01"), ("Korjaus", "Huolto")]


def disguised(seed):
    """The rows by part, and each part's heading."""
    rng = random.Random(seed)
    name, modes, types = rng.choice(PUMPS), rng.choice(MODES), rng.choice(TYPES)
    optional = [part for part in HEADINGS if part not in ("pump", "start")]
    parts = ["pump", "start", *rng.sample(optional, rng.randint(1, len(optional)))]
    rng.shuffle(parts)
    count, blanks = rng.randint(1000, 3000), rng.choice([0, 0, 0.02, 0.6])
    rows = []
    for n in range(count):
        # Pumps often fail in the same hour, but one pump never twice in a day.
        start = datetime(2015, 1, 1, 6) + timedelta(days=3 * (n // 4), minutes=rng.randrange(60))
        number = n % 4 + 4 * rng.randrange(3)
        rows.append(
            {
                "pump": name(number) if rng.random() >= blanks else "",
                "mode": rng.choice(modes) if rng.random() > 0.1 else "",
                "start": start,
                "end": start + timedelta(hours=5) if rng.random() > 0.3 else "",
                "type": types[rng.random() < 0.4],
                "order": 4000000 + n,
                "crew": rng.choice(["Day", "Night"]),
                "area": f"U{number // 4 + 1}0",
                "code": f"E{rng.randrange(10, 30)}",
                "late": start + timedelta(days=9) if n > 0.9 * count else "",
                "note": "see report" if rng.random() < 0.01 else "",
            }
        )
    return rows, {part: rng.choice(HEADINGS[part]) for part in parts}, types[0]


def answered(path, answers):
    """Gives only the answers that are asked for."""
    settings = {}
    while True:
        try:
            return api.inspect_file(path, "failures", settings)
        except api.InputError as question:
            key = question.setting
            if key in settings or key not in answers:
                raise
            assert key == "log.failure_rows" or answers[key] in question.choices
            settings[key] = answers[key]


@pytest.mark.parametrize("seed", range(60))
def test_no_row_is_lost_and_no_failure_moves_without_a_question(tmp_path, seed):
    rows, headings, failed = disguised(seed)
    with (path := tmp_path / "log.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([headings.values(), *([r[p] for p in headings] for r in rows)])
    answers = {"log.pump_column": headings["pump"], "log.start_column": headings["start"]}
    answers["log.failure_rows"] = f"{headings['type']}={failed}" if "type" in headings else "all"
    answers["log.site_column"] = "none"
    answers["log.mode_column"] = headings.get("mode", "none")

    log = answered(path, answers)

    read = Counter((pump, f.start) for pump, own in log.failures.items() for f in own)
    left_out = {each.row - 2: each for each in log.left_out}
    assert len(left_out) == len(log.left_out)
    assert read == Counter((r["pump"], r["start"]) for n, r in enumerate(rows) if n not in left_out)
    for n, each in left_out.items():
        planned = "type" in headings and rows[n]["type"] != failed
        assert planned or (each.lost and not rows[n]["pump"]), each

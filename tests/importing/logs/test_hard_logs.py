"""Made-up logs, each after the structure of a real one that is easily misread."""

from datetime import date, timedelta
from pathlib import Path

import pytest

from pumpdiag import api
from pumpdiag.cli import main

LOGS = Path(__file__).parents[2] / "fixtures" / "logs"
ANSWERS = {
    "pt_motivo.csv": ("log.pump_column", "none"),
    "sap_order_types.csv": ("log.failure_rows", "Order Type=PM02"),
}
OUTAGE = ["|Failure|2024-03-18 05:00|2024-03-18 06:00"]
READINGS = {
    "breakdowns_as_pm02.csv": [
        "P-101A|Bearing|2024-06-10 14:00|2024-06-13 14:00",
        "P-201|Bearing|2024-09-03 10:00|2024-09-05 10:00",
        "P-101A|Seal leak|2025-03-31 09:00|2025-04-02 09:00",
        "P-102A|Seal leak|2025-05-26 11:00|2025-05-28 11:00",
        "P-101B|Bearing|2025-08-06 11:00|2025-08-09 11:00",
        "P-101A|Bearing|2025-11-12 03:00|2025-11-15 03:00",
        "P-101A|Bearing|2026-07-20 22:00|2026-07-22 22:00",
    ],
    "column_per_pump.csv": [
        "P-101|Bearing damage|2024-03-15 00:00|",
        "P-102|Leakage|2024-06-02 00:00|",
        "P-102|Leakage|2024-08-02 00:00|",
    ],
    "downtime_as_duration.xlsx": [
        "P-1|Leak|2024-03-14 08:00|2024-03-16 10:30",
        "P-1|Leak|2024-04-14 08:00|2024-04-14 13:00",
        "P-1|Leak|2024-05-14 08:00|2024-05-15 14:00",
    ],
    "es_hand_kept.csv": [
        "BOMBA POZO 1|Fuga en sello|2024-03-18 08:00|2024-03-18 10:00",
        "BOMBA POZO 2|Rodamiento ruidoso|2024-03-18 09:30|2024-03-18 11:00",
        "BOMBA POZO 2|Fuga en sello|2024-03-26 21:00|2024-03-26 22:30",
    ],
    "event_date_taken_as_end.csv": [
        "Syrup pump|Mechanical|2024-03-18 00:00|",
        "Brine pump|Electrical|2024-04-22 00:00|",
        "Syrup pump|Mechanical|2024-05-14 00:00|",
    ],
    "event_log_fault_flag.csv": [
        "|Winding too hot|2024-03-19 14:20|",
        "|Seal water lost|2024-03-27 22:10|",
    ],
    "floc_description_as_mode.csv": [
        "WS-10-PU01|Gland leaking|2024-03-18 08:00|2024-03-18 15:00",
        "WS-10-PU02|Coupling split|2024-04-22 09:30|2024-04-23 11:00",
        "WS-10-PU01|Bearing hot|2024-06-20 07:00|2024-06-20 19:00",
    ],
    "fm_column_vs_comments.csv": [
        "K|Leak|2024-02-14 00:00|",
        "K|Crack|2024-02-14 00:00|",
        "L|Leak|2024-04-18 00:00|",
        "L|Overheat|2024-06-20 00:00|",
        "K|Crack|2024-07-25 00:00|",
    ],
    "only_first_400_rows.csv": [
        f"P-{n % 3 + 1}|{('Seal', 'Motor')[n % 2]}|{date(2020, 1, 1) + timedelta(3 * n)} 00:00|"
        for n in range(420)
    ],
    "plan_order_type.csv": [
        "55|Gland leaking|2024-03-18 00:00|",
        "55|Coupling split|2024-05-20 00:00|",
    ],
    "pt_motivo.csv": [
        "|Selo rompido|2024-03-18 08:10|2024-03-18 09:40",
        "|Mancal quente|2024-03-19 14:00|2024-03-19 16:15",
        "|Selo rompido|2024-03-25 10:05|2024-03-25 10:50",
    ],
    "pt_preventive_sheet_taken.xlsx": [
        "11|Selo rompido|2024-03-14 08:00|2024-03-14 17:00",
        "12|Mancal quente|2024-04-14 08:00|2024-04-14 17:00",
        "11|Selo rompido|2024-05-14 08:00|2024-05-14 17:00",
    ],
    "sap_maintenance_plan.csv": [
        "WP-11|WP-11 gland leaking|2024-02-18 00:00|",
        "WP-12|WP-12 coupling split|2024-04-22 00:00|",
    ],
    "sap_order_types.csv": [
        "P-101|Breakdown: bearing seized|2024-01-15 00:00|2024-01-17 00:00",
        "P-101|Pump tripped seal failure|2024-03-15 00:00|2024-03-17 00:00",
    ],
    "sap_pt.csv": [
        "ETA-01-BB01|Selo rompido|2024-03-18 08:10|2024-03-19 09:40",
        "ETA-01-BB02|Mancal quente|2024-04-22 14:00|2024-04-22 16:15",
    ],
    "state_word_as_failure.csv": OUTAGE,
    "state_word_only_status.csv": [],
    "two_state_columns.csv": OUTAGE,
    "unknown_id_column.csv": [
        "W21|GEARBOX|2024-02-14 06:00|",
        "W22|COOLER|2024-03-18 11:30|",
        "W21|COOLER|2024-05-23 19:10|",
        "W23|GEARBOX|2024-08-27 02:45|",
    ],
    "unknown_id_merges_machines.csv": [
        "7|seal alarm|2024-03-18 08:00|2024-03-18 12:00",
        "8|seal alarm|2024-03-18 11:00|2024-03-19 06:00",
        "7|seal alarm|2024-03-19 05:00|2024-03-19 09:00",
    ],
}


def listed(log):
    pairs = [(pump, failure) for pump, own in log.failures.items() for failure in own]
    pairs.sort(key=lambda pair: pair[1].start)
    return [
        f"{pump or ''}|{f.mode}|{str(f.start)[:16]}|{str(f.end or '')[:16]}" for pump, f in pairs
    ]


@pytest.mark.parametrize("name", sorted(path.name for path in LOGS.iterdir()))
def test_each_gives_its_right_reading_or_a_question_whose_answer_gives_it(name):
    settings = {}
    if name in ANSWERS:
        key, answer = ANSWERS[name]
        with pytest.raises(api.InputError) as question:
            api.inspect_file(LOGS / name, "failures")
        assert (question.value.setting, answer in question.value.choices) == (key, True)
        settings = {key: answer}
    assert listed(api.inspect_file(LOGS / name, "failures", settings)) == READINGS[name]


def test_what_a_failure_cost_and_what_was_done_are_kept():
    first = api.inspect_file(LOGS / "breakdowns_as_pm02.csv", "failures").failures["P-101A"][0]
    assert (first.order, first.cost, first.labour_hours) == ("4000100", 21000, 20)
    assert (first.cause, first.note) == ("Water in oil", "Replaced DE bearing 6312")


def test_a_sheet_of_preventive_work_gives_jobs_and_the_period():
    log = api.inspect_file(LOGS / "pt_preventive_sheet_taken.xlsx", "failures")
    assert [job.text for job in log.jobs["12"]] == ["Alinhar eixo", "Reapertar base"]
    assert (log.rows, f"{log.period.start:%m-%d}", f"{log.period.end:%m-%d}") == (
        7,
        "01-20",
        "05-14",
    )


def test_orders_that_were_never_done_stay_out_whatever_types_are_chosen():
    chosen = {"failure_rows": "order type = PM01, pm02"}
    log = api.inspect_file(LOGS / "sap_order_types.csv", "failures", chosen)
    assert listed(log) == READINGS["sap_order_types.csv"]
    assert [job.text for job in log.jobs["P-101"]] == ["6M service"]


def test_the_command_line_names_the_setting_and_its_candidates(capsys):
    command = ["inspect", str(LOGS / "sap_order_types.csv"), "--as", "failures"]
    assert main(command) == 2
    question = capsys.readouterr().err
    assert "PM02: 2, such as Breakdown: bearing seized" in question
    assert '--set "log.failure_rows=VALUE"' in question
    assert main([*command, "--set", "log.failure_rows=Order Type=PM02"]) == 0
    assert "2 failures and 3 rows left out" in capsys.readouterr().out

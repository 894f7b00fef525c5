from dataclasses import replace
from datetime import date

import numpy as np
import openpyxl
import pytest

from pumpdiag import api
from pumpdiag.domain.records.alarms import Alarm
from pumpdiag.project.schema import PumpRecord
from pumpdiag.workflows.alarm_records import recorded
from tests.safety.pump import DAY, HEAT, HOUR, NOW, VIB, printed, running, saved

TRAINED_UNTIL = NOW - 10 * DAY


def alarm(first, last, mode="Unknown", **fields):
    start, end = NOW - first * DAY, NOW - last * DAY
    return Alarm(start=start, end=end, mode=mode, confidence=0.9, active=not last, **fields)


def test_hindsight_is_shown_but_not_recorded_and_a_renamed_incident_is_one_record():
    found = [alarm(30, 25), alarm(5, 3), alarm(3, 0, "Leak")]
    (record,), shown = recorded(PumpRecord(name="P"), found, TRAINED_UNTIL)
    assert list(record.alarms) == found[1:]
    assert [each.hindsight for each in shown] == [True, False, False]


def test_an_alarm_that_eases_to_a_watch_and_returns_is_one_record():
    pump, found = PumpRecord(name="P"), [alarm(9, 7), alarm(3, 0)]
    assert len(recorded(pump, found, TRAINED_UNTIL)[0]) == 2
    assert len(recorded(pump, found, TRAINED_UNTIL, [alarm(7, 3)])[0]) == 1


def test_a_model_that_forgets_an_alarm_does_not_end_it_but_the_engineer_can():
    records, shown = recorded(PumpRecord(name="P"), [alarm(5, 0)], TRAINED_UNTIL)
    pump = PumpRecord(name="P", alarms=records)
    assert recorded(pump, [], NOW) == (records, shown)
    closed = pump.replace(alarms=[records[0].replace(status="closed")])
    assert [each.active for each in recorded(closed, [], NOW)[1]] == [False]


def test_a_closed_alarm_that_stands_in_newer_readings_is_opened_again():
    (record,), _ = recorded(PumpRecord(name="P"), [alarm(5, 2).replace(active=True)], TRAINED_UNTIL)
    pump = PumpRecord(name="P", alarms=[record.replace(status="closed")])
    statuses = [recorded(pump, [alarm(5, end)], TRAINED_UNTIL)[0][0].status for end in (1, 0)]
    assert statuses == ["closed", "new"]


def test_the_record_outlives_retraining_and_reaches_the_report(project, new, tmp_path, capsys):
    new.loc[NOW - 8 * DAY : NOW - 6 * DAY, [VIB, HEAT]] *= [4, 1.3]
    api.diagnose(project, sensors=saved(new, tmp_path / "new.csv"))
    (record,) = api.load_pump(project).alarm_records
    entries = {"owner": "Day shift", "work_order": "WO-7", "as_found": "=Dry", "note": "Regreased"}
    record = record.replace(status="work_ordered", due=date(2030, 1, 2), **entries)
    api.set_alarm_records(project, None, [record])
    api.set_limits(project, None, {VIB: api.Limits(alert=50)})
    api.learn(project, report=tmp_path / "report.xlsx")
    assert api.load_pump(project).alarm_records == (record,)
    sheet = openpyxl.load_workbook(tmp_path / "report.xlsx")["Alarms"]
    cells = {cell for row in sheet.values for cell in row}
    assert {"Work ordered", "2030-01-02", *entries.values()} <= cells
    (shown,) = printed(capsys, "status", project)["pumps"][0]["alarm_records"]
    assert (shown["status"], shown["due"]) == ("work_ordered", "2030-01-02")


class Plant:
    """Does random things to a project, and remembers what must still be true."""

    def __init__(self, project, seed):
        self.project, self.rng, self.seed = project, np.random.default_rng(seed), seed
        self.table, self.rows, self.files, self.notes = running(), -240, [], set()

    def import_next(self, count=0, factor=0):
        count = count or int(self.rng.choice([1, 2, 5, 30]))
        piece = self.table.iloc[self.rows : min(self.rows + count, -1)].copy()
        if len(piece):
            self.rows += len(piece)
            piece.iloc[len(piece) // 2 :, 0] *= factor or self.rng.choice([1, 4, 8])
            self.files.append(saved(piece, self.project.parent / f"{self.rows}.csv"))
            self.import_file(self.files[-1])

    def import_again(self):
        if self.files:
            self.import_file(self.files[self.rng.integers(len(self.files))])

    def import_older(self):
        older = running(3, int(self.rng.integers(99)), end=NOW - 58 * DAY)
        self.import_file(saved(older, self.project.parent / "older.csv"))

    def import_file(self, file):
        job = api.learn if self.rng.random() < 0.15 else api.diagnose
        job(self.project, sensors=file, replace=True)

    def retrain(self):
        api.learn(self.project)

    def undo(self):
        if self.files and api.open_project(self.project).last_import:
            api.undo_import(self.project)

    def judge(self):
        pump = api.load_pump(self.project)
        if alarms := pump.alarms:
            note = f"Verdict {len(self.notes)}"
            kind = self.rng.choice(["false", "instrument", "confirmed"])
            span = {"start": alarms[-1].start, "end": alarms[-1].end, "mode": "Bearing"}
            given = (*pump.history.verdicts, api.AlarmVerdict(**span, verdict=str(kind), note=note))
            api.set_history(self.project, None, pump.history.replace(verdicts=given))
            self.notes.add(note)

    def close(self):
        if blank := [r for r in api.load_pump(self.project).alarm_records if not r.note]:
            self.notes.add(note := f"Closed {len(self.notes)}")
            api.set_alarm_records(
                self.project, None, [blank[-1].replace(status="closed", note=note)]
            )


@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_hides_a_trip_or_loses_an_alarm_or_a_note(project, seed):
    api.set_limits(project, None, {VIB: api.Limits(trip=7.1)})
    plant, raised, tripped = Plant(project, seed), set(), 0
    actions = [plant.import_next] * 4 + [plant.judge] * 2
    actions += [plant.import_again, plant.import_older, plant.retrain, plant.undo, plant.close]
    for action in (lambda: plant.import_next(30, 4), *plant.rng.choice(actions, 16)):
        action()
        pump, vibration = api.load_pump(project), api.load_readings(project).values[VIB]
        fresh = replace(api.open_project(project), as_of=pump.period.end + HOUR)
        found = api.assess(pump, fresh)
        if vibration[-1] > 7.1:
            tripped += 1
            assert found.state != "healthy" and found.severity != "None"
            assert found.state == "alarm" or vibration[-2] <= 7.1
        starts = {record.start for record in pump.alarm_records}
        assert raised <= starts
        raised = starts
        assert plant.notes <= {each.note for each in (*pump.alarm_records, *pump.history.verdicts)}
        assert sum(each.active for each in pump.alarms) <= 1
    assert tripped and raised


def test_a_closed_alarm_stays_closed_while_the_pump_stands(project, new, tmp_path):
    new.loc[NOW - 6 * DAY :, VIB] *= 4
    new.loc[NOW - 4 * DAY : NOW - DAY] *= 0.001
    statuses = []
    for days in (3, 2, 0):
        api.diagnose(project, sensors=saved(new[: NOW - days * DAY], tmp_path / f"{days}.csv"))
        (record,) = api.load_pump(project).alarm_records
        statuses.append(record.status)
        api.set_alarm_records(project, None, [record.replace(status="closed")])
    assert statuses == ["new", "closed", "new"]

import tomllib
from dataclasses import replace
from datetime import date, timedelta

from pumpdiag.analysis.reliability.figures import reliability
from pumpdiag.domain.records.alarm_record import AlarmRecord
from pumpdiag.domain.records.data_sheet import DataSheet
from pumpdiag.domain.records.history import Failure
from pumpdiag.presentation.alarm_tables import alarms_table
from pumpdiag.presentation.assessment.pump_assessment import assess
from pumpdiag.presentation.colours import mode_colour
from pumpdiag.presentation.fleet.changes import as_reported, changes_since
from pumpdiag.presentation.fleet.overview import Fleet, fleet_table
from pumpdiag.presentation.fleet.work_list import fleet_sentence, work_list, work_table
from pumpdiag.system.bundled import RESOURCES
from tests.benchmarks.reliability_truth import logged_pump
from tests.presentation.pumps import DAY, degrading, down, healthy, project_for, with_alarm


def fleet_of(*pumps, stale=()):
    ages = {pump.name: 30 * DAY if pump.name in stale else timedelta(hours=2) for pump in pumps}
    assessments = {pump.name: assess(pump, project_for(pump, ages[pump.name])) for pump in pumps}
    return Fleet({pump.name: pump for pump in pumps}, assessments, reliability(pumps))


def named(pump, name, partner=None, **sheet):
    return replace(pump, name=name, partner=partner, data_sheet=DataSheet(**sheet))


def with_record(pump, **handling):
    return replace(pump, alarm_records=(AlarmRecord(alarms=pump.alarms[-1:], **handling),))


def order(*pumps):
    return [item.pumps[0] for item in work_list(fleet_of(*pumps))]


def test_a_fleet_is_ranked_by_urgency():
    fleet = fleet_of(
        named(healthy(), "A"), named(healthy(), "B"), named(degrading(), "C"), stale="B"
    )
    assert fleet_table(fleet).column("Pump") == ["C", "B", "A"]
    sentence = "3 pumps: 1 in alarm, 1 that cannot be judged, 1 healthy. See to C first."
    assert fleet_sentence(fleet, work_list(fleet)) == sentence


def test_a_bad_actor_shows_on_a_day_when_it_runs_well_and_other_logged_pumps_stay_out_of_the_way():
    logged = [logged_pump(f"L-{number}", [(9, 10)], 700) for number in range(30)]
    fleet = fleet_of(*logged, named(healthy(), "Z"))
    table = fleet_table(fleet)
    assert [row[:3] for row in table.rows] == [("Z", "Healthy", "Bad actor")]
    (item,) = work_list(fleet)
    assert (item.when, item.pumps, item.state) == ("To plan", ("Z",), "Bad actor")
    assert "30 with a log and no sensors. Bad actor: Z." in fleet_sentence(fleet, [item])


def test_of_equal_alarms_the_more_critical_pump_comes_first():
    levels = {"A": "low", "B": None, "C": "high"}
    pumps = (named(degrading(), name, criticality=level) for name, level in levels.items())
    assert order(*pumps) == ["C", "B", "A"]


def test_a_spare_with_an_unrepaired_failure_is_seen_to_this_week_and_is_not_ready():
    spare = named(healthy(), "B", "A")
    failure = Failure(mode="Leakage", start=spare.period.end - timedelta(hours=3))
    spare = replace(spare, history=spare.history.replace(failures=[failure]))
    fleet = fleet_of(named(degrading(), "A", "B"), spare)
    assert (fleet.condition("B"), fleet.assessments["B"].severity) == ("No alarm", "Medium")
    duty, standby = work_list(fleet)[:2]
    assert duty.spare == "B needs a check"
    assert (standby.pumps, standby.when) == (("B",), "This week")


def test_an_alarm_whose_spare_is_down_comes_before_one_whose_spare_is_ready():
    ready = named(degrading(), "A", "A2"), named(healthy(), "A2", "A")
    exposed = named(degrading(), "B", "B2"), named(down(), "B2", "B")
    items = work_list(fleet_of(*ready, *exposed, named(degrading(), "C")))
    assert [(item.pumps[0], item.spare) for item in items] == [
        ("B", "B2 is down"),
        ("B2", "B is in alarm"),
        ("C", "None known"),
        ("A", "A2 has no alarm"),
    ]


def test_an_item_has_its_records_owner_and_due_date():
    handling = {"status": "work_ordered", "owner": "Fitters", "work_order": "WO-7"}
    pump = with_record(degrading(), due=date(2001, 2, 3), **handling)
    table = work_table(work_list(fleet_of(pump)))
    assert (table.column("Owner"), table.column("Due")) == (["Fitters"], ["3 Feb 2001, overdue"])
    assert table.column("Status")[0].endswith("WO-7")


def test_a_cleared_alarm_stays_on_the_list_until_its_record_is_closed():
    (item,) = work_list(fleet_of(with_record(healthy(), status="investigating", owner="Fitters")))
    assert (item.state, item.owner, item.when) == ("Open record", "Fitters", "This week")
    assert work_list(fleet_of(with_record(healthy(), status="closed"))) == []


def test_an_outage_that_the_log_lacks_is_listed_for_confirming():
    pump = healthy()
    pump = replace(pump, reliability=pump.reliability.replace(unconfirmed=2))
    (item,) = work_list(fleet_of(pump))
    assert "2 outages" in item.finding


def test_stale_data_on_several_pumps_is_one_job():
    (item,) = work_list(fleet_of(*(named(healthy(), name) for name in "ABC"), stale="ABC"))
    assert item.pumps == ("A", "B", "C")


def test_an_action_can_be_read_without_its_checks():
    entries = tomllib.loads((RESOURCES / "checks.toml").read_text(encoding="utf-8")).values()
    assert entries and not any("checks" in entry["action"] for entry in entries)


def test_changes_name_new_states_alarms_failures_and_pumps():
    logged = logged_pump("L", [(9, 10)], 700)
    past = as_reported(before := fleet_of(named(healthy(), "A"), named(healthy(), "B"), logged))
    assert changes_since(past, before) == []
    failures = (*logged.history.failures, Failure(mode="Trip", start=logged.logs[0].period.end))
    now = fleet_of(
        named(healthy(), "A"),
        with_record(named(degrading(), "B")),
        replace(logged, history=logged.history.replace(failures=failures)),
        logged_pump("New", [], 700),
    )
    assert changes_since(past, now)[0].startswith("B: was Healthy, now Alarm; 1 new alarm")
    assert changes_since(past, now)[-2:] == [
        "L: 1 more failure on record (Trip).",
        "New in the report: New.",
    ]


def test_the_overview_marks_a_mode_in_doubt():
    doubtful = with_alarm(degrading(), mode="Leak", runner_up="Unknown", in_doubt=True)
    (shown,) = fleet_table(fleet_of(named(doubtful, "A"))).column("Suspected mode")
    assert shown == alarms_table(doubtful).column("Mode")[0] == "Perhaps: Leak"
    assert mode_colour(shown, ["Bearing", "Leak"]) == mode_colour("Leak", ["Bearing", "Leak"])


def test_the_overview_shows_the_suspect_where_no_mode_is_known():
    fleet = fleet_of(named(degrading(), "A"))

    def shown(mode, suspect):
        found = replace(fleet.assessments["A"], mode=mode, suspect=suspect)
        return fleet_table(replace(fleet, assessments={"A": found})).column("Suspected mode")[0]

    assert shown("Unknown", "bearing") == shown(None, "bearing") == "Suspect: bearing fault"
    assert (shown("Leak", "bearing"), shown("Unknown", None)) == ("Leak", "Unknown")
    assert mode_colour(shown("Unknown", "seal"), ["Leak"]) == mode_colour("Unknown", ["Leak"])

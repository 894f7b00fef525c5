import pickle
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pumpdiag.domain.findings import Finding
from pumpdiag.domain.learning.instruments import InstrumentFault
from pumpdiag.domain.records.alarms import Driver, TimeToFailure
from pumpdiag.domain.records.history import UNKNOWN, AlarmVerdict, Failure, History, Interval
from pumpdiag.domain.results.pump import PumpResults, ReportOptions
from pumpdiag.presentation.alarm_tables import drivers_table
from pumpdiag.presentation.assessment.pump_assessment import assess
from pumpdiag.presentation.key_tags import indicative_tags
from pumpdiag.presentation.recommended_checks import advice_for
from tests.presentation import pumps
from tests.presentation.pumps import (
    COMING,
    DAY,
    degrading,
    down,
    healthy,
    project_for,
    with_alarm,
    with_diagnosis,
)

HOUR = timedelta(hours=1)


def assessed(results, age=2 * HOUR, **options):
    return assess(results, project_for(results, age), ReportOptions(**options))


def with_record(results, verdict):
    training = results.learned.training
    training = training.replace(track_record=training.track_record.replace(verdict=verdict))
    return replace(results, learned=replace(results.learned, training=training))


def with_verdict(results, verdict, **span):
    alarm = results.diagnosis.alarms[-1]
    given = {"start": alarm.start, "end": alarm.end, **span}
    verdicts = [AlarmVerdict(mode=alarm.mode, verdict=verdict, **given)]
    return replace(results, history=results.history.replace(verdicts=verdicts))


def with_rescaled(results, tag=None):
    tag = tag or results.diagnosis.windows.tags[0]
    finding = Finding(code="tag_rescaled", level="warning", text=f"{tag} is rescaled.", tag=tag)
    return replace(results, findings=(finding,))


def with_frozen(results, tag=None):
    tag, end = tag or indicative_tags(results.learned)[0], results.period.end
    fault = InstrumentFault(tag=tag, kind="frozen", start=end - 2 * DAY, end=end)
    return with_diagnosis(results, instrument_faults=(fault,))


def with_later_failure(results):
    failure = Failure(mode="Leakage", start=results.period.end + HOUR)
    return replace(results, history=History(failures=(*results.history.failures, failure)))


def with_open_failure(results):
    end = results.period.end
    failure = Failure(mode="Leakage", start=end - DAY, end=end + 3 * DAY)
    return replace(results, history=History(failures=(*results.history.failures, failure)))


def with_undiagnosed_data(results):
    (file,) = results.sensor_files
    later = Interval(start=file.period.end, end=file.period.end + 3 * DAY)
    return replace(results, sensor_files=(file, file.replace(period=later)))


def with_unjudged_end(results):
    timeline = results.diagnosis.timeline.copy()
    timeline.loc[timeline.index[-6:], "state"] = ""
    return with_diagnosis(results, timeline=timeline)


def with_strange_end(results):
    end = results.period.end
    finding = Finding(code="x", level="warning", text="Strange.", start=end - DAY, end=end)
    return with_diagnosis(results, findings=(finding,))


DOUBTS = {
    "no better than chance": lambda results: with_record(results, "no_better_than_chance"),
    "does not match": with_rescaled,
    "no usable readings": with_frozen,
    "after its data ends": with_later_failure,
    "was not over": with_open_failure,
    "has not been diagnosed": with_undiagnosed_data,
    "too little settled running": with_unjudged_end,
    "outside what the model can judge": with_strange_end,
}


def test_a_healthy_pump_says_so_and_shows_three_tags_near_their_expected_values():
    found = assessed(healthy())
    assert (found.condition, found.severity, found.deadline) == ("Healthy", "None", None)
    assert found.sentence.startswith("P-1 is healthy")
    assert [abs(driver.departure) < 4 for driver in found.evidence] == [True] * 3


def test_an_alarm_gives_the_mode_its_checks_and_a_deadline_at_the_low_end_of_the_range():
    end = degrading().period.end
    left = TimeToFailure(as_of=end, low=3 * DAY, high=9 * DAY)
    found = assessed(with_alarm(degrading(), time_to_failure=left))
    assert (found.condition, found.severity, found.mode) == ("Alarm", "High", COMING.mode)
    assert found.deadline == end + 3 * DAY
    assert "3 to 9 days" in found.basis
    assert found.checks == advice_for(COMING.mode).checks
    assert found.evidence[0] == degrading().diagnosis.alarms[-1].drivers[0]
    assert pickle.loads(pickle.dumps(found)).sentence == found.sentence


def test_a_slight_departure_is_not_named_in_the_finding_beside_a_clear_one():
    clear = Driver(tag="A", actual=5, expected=1, departure=4)
    slight = Driver(tag="B", actual=2, expected=1, departure=1.2, aspect="unsteadiness")
    results = with_alarm(degrading(), drivers=(slight, clear))
    found = assessed(results)
    assert found.sentence.endswith(", with A high.")
    table = drivers_table(found.evidence, results)
    assert table.column("Reads")[:2] == ["High", "Slightly unsteady (±2.00, usually ±1.00)"]
    assert table.column("Actual")[1] is None
    assert "weak evidence" in table.note
    assert "B slightly unsteady" in assessed(with_alarm(results, drivers=(slight,))).sentence


def test_an_alarms_evidence_is_not_padded_with_tags_that_read_as_expected():
    results = with_alarm(degrading(), drivers=degrading().diagnosis.alarms[-1].drivers[:1])
    reads = drivers_table(assessed(results).evidence, results).column("Reads")
    assert reads and "As expected" not in reads


def test_an_alarm_that_changes_its_name_is_one_piece_of_news():
    results = degrading()
    last = results.diagnosis.alarms[-1]
    first = last.replace(start=last.start - DAY, end=last.start, mode="Other", active=False)
    diagnosis = results.diagnosis.replace(alarms=(first, last))
    results = replace(results, diagnosis=diagnosis, new_since=first.start - DAY)
    assert assessed(results).news.startswith("1 new alarm")


def test_old_data_says_that_no_alarm_stood_only_where_that_means_something():
    assert assessed(healthy(), 90 * DAY).sentence.endswith("old; no alarm stood when it ended.")
    by_chance = with_record(healthy(), "no_better_than_chance")
    assert "no better than chance" in assessed(by_chance, 90 * DAY).sentence
    for results in (by_chance, with_unjudged_end(healthy()), with_verdict(degrading(), "false")):
        assert "no alarm" not in assessed(results, 90 * DAY).sentence


def test_a_damaged_model_is_not_called_untrained():
    damage = Finding(code="damaged_part", level="warning", text="A part is missing.")
    found = assessed(replace(healthy(), learned=None, diagnosis=None, findings=(damage,)))
    assert (found.condition, found.problems) == ("Cannot tell", (damage.text,))
    assert "damaged" in found.sentence
    assert "damaged" in found.track_record


def test_severity_follows_the_time_left_and_no_range_means_no_deadline():
    left = TimeToFailure(as_of=degrading().period.end, low=10 * DAY, high=20 * DAY)
    assert assessed(with_alarm(degrading(), time_to_failure=left)).severity == "Medium"
    nearing = [d.replace(time_to_limit=2 * DAY) for d in assessed(degrading()).alarm.drivers]
    sooner = with_alarm(degrading(), time_to_failure=left, drivers=tuple(nearing))
    assert assessed(sooner).severity == "High"
    untimed = assessed(with_alarm(degrading(), time_to_failure=None))
    assert (untimed.severity, untimed.deadline, untimed.by_when) == ("High", None, "")
    unknown = with_alarm(degrading(), time_to_failure=None, mode=UNKNOWN, check_instrument=True)
    assert assessed(unknown).severity == "Medium"
    assert "check the instrument" in assessed(unknown).confidence


@pytest.mark.parametrize(
    ("other", "signs", "step"),
    [(UNKNOWN, "another fault like it", "Inspect the pump"), ("Leakage", "leakage", "the seal")],
)
def test_a_mode_in_doubt_is_not_asserted_and_its_checks_go_on(other, signs, step):
    named = {"mode": "Bearing damage", "runner_up": other, "suspect": None}
    sure = assessed(with_alarm(degrading(), **named, in_doubt=False))
    found = assessed(with_alarm(degrading(), **named, in_doubt=True))
    assert "shows signs of bearing damage, with" in sure.sentence
    assert f"shows signs of bearing damage or of {signs}, with" in found.sentence
    assert found.checks[:-1] == sure.checks and step in found.checks[-1]
    assert (found.severity, found.action) == (sure.severity, sure.action)


@pytest.mark.parametrize("reason", DOUBTS)
def test_each_doubt_gives_cannot_tell_and_is_named(reason):
    found = assessed(DOUBTS[reason](healthy()))
    assert found.condition == "Cannot tell"
    assert reason in found.sentence
    assert found.action


@given(st.sets(st.sampled_from(sorted(DOUBTS)), min_size=1), st.sampled_from([2 * HOUR, 90 * DAY]))
def test_no_doubt_allows_healthy_or_hides_an_alarm(reasons, age):
    for results, condition in ((healthy(), "Cannot tell"), (degrading(), "Alarm")):
        project = project_for(results, age)
        for reason in sorted(reasons, key=lambda reason: "diagnosed" in reason):
            results = DOUBTS[reason](results)
        assert assess(results, project).condition == condition


def test_age_is_judged_from_the_reports_end_then_the_projects_day_then_today():
    results, end = healthy(), healthy().period.end
    assert assessed(results, 7 * DAY).condition == "Healthy"
    assert "8 days old" in assessed(results, 8 * DAY).sentence
    assert assessed(results, 90 * DAY, end=end + DAY).condition == "Healthy"
    assert assessed(results, end=end + 30 * DAY).condition == "Cannot tell"
    today = assess(results, replace(project_for(results), as_of=None))
    assert today.stale
    assert assessed(results, end=datetime.max).data_age.days == today.data_age.days
    assert abs(today.as_of - datetime.now()) < HOUR


def test_an_alarm_at_the_end_of_old_data_is_reported_with_its_age():
    found = assessed(degrading(), 40 * DAY)
    assert found.condition == "Alarm"
    assert "showed" in found.sentence
    assert "40 days old" in found.sentence
    assert found.by_when.startswith("Now")


def test_a_model_no_better_than_chance_gives_its_alarm_no_deadline():
    found = assessed(with_record(degrading(), "no_better_than_chance"))
    assert "cannot tell" in found.sentence
    assert "%" not in found.confidence
    assert found.deadline is None


def test_an_alarm_that_rests_on_a_rescaled_tag_points_to_the_instrument():
    tag = degrading().diagnosis.alarms[-1].drivers[0].tag
    found = assessed(with_rescaled(degrading(), tag))
    assert f"the new data for {tag} does not match" in found.sentence
    assert (found.deadline, found.action) == (None, advice_for("Instrument").action)
    assert f"{tag} is rescaled." in found.problems


@pytest.mark.parametrize(
    ("verdict", "condition"),
    [("confirmed", "Alarm"), ("false", "No alarm"), ("instrument", "Cannot tell")],
)
def test_the_engineers_verdict_decides(verdict, condition):
    assert assessed(with_verdict(degrading(), verdict)).condition == condition


def test_a_dismissal_does_not_silence_an_alarm_for_ever():
    start = degrading().period.end - 10 * DAY
    results = with_verdict(with_alarm(degrading(), start=start), "false", end=start + DAY)
    assert "has stood for 9 days more" in assessed(results).sentence


def test_an_alarm_that_cleared_without_a_repair_is_remembered():
    cleared = with_alarm(degrading(), active=False, end=degrading().period.end - DAY)
    found = assessed(with_diagnosis(cleared, instrument_faults=(), findings=()))
    assert (found.condition, found.severity) == ("No alarm", "Low")


def test_evidence_near_the_alarm_level_is_not_called_healthy():
    timeline = healthy().diagnosis.timeline.assign(score=0.9)
    assert "close to raising one" in assessed(with_diagnosis(healthy(), timeline=timeline)).sentence


def test_one_frozen_minor_tag_is_a_reservation():
    tags = healthy().diagnosis.windows.tags
    minor = next(tag for tag in tags if tag not in indicative_tags(healthy().learned))
    found = assessed(with_frozen(healthy(), minor))
    assert found.condition == "No alarm"
    assert minor in found.sentence


def test_a_pump_that_is_down_says_whether_the_outage_is_logged():
    assert assessed(down()).condition == "Down"
    assert "not in the failure log" in assessed(down()).basis
    assert "after showing signs of" in assessed(down()).sentence
    history = History(failures=(*pumps.HISTORY.failures, COMING.replace(end=None)))
    logged = pumps.diagnosed(pumps.model(), pumps.until(down().period.end), history)
    assert (assessed(logged).mode, assessed(logged).since) == (COMING.mode, COMING.start)
    assert "on record" in assessed(logged).basis


def test_a_stopped_pump_is_neither_healthy_nor_down():
    stop = next(outage for outage in healthy().health.outages if outage.kind == "stop")
    results = pumps.pump_at(stop.start + 10 * HOUR)
    assert (assessed(results).condition, assessed(results).since) == ("Stopped", stop.start)
    assert assessed(results, 30 * DAY).condition == "Cannot tell"
    assert assessed(with_record(results, "no_better_than_chance")).severity == "Not known"

    alarm = degrading().diagnosis.alarms[-1].replace(start=stop.start - 2 * DAY, end=stop.start)
    assert (
        "before the pump is restarted" in assessed(with_diagnosis(results, alarms=[alarm])).action
    )


def test_a_pump_with_no_failure_history_is_never_called_healthy():
    found = assessed(pumps.without_failures())
    assert found.condition == "No alarm"
    assert found.track_record.startswith("Too few failures to tell")
    assert any("this same data" in problem for problem in found.problems)


def test_a_pump_with_no_model_or_no_data_cannot_be_judged():
    untrained = replace(healthy(), learned=None, diagnosis=None)
    assert "no model" in assessed(untrained).sentence
    assert "no sensor data" in assessed(PumpResults("P-2")).sentence
    assert assessed(healthy(), end=datetime(2000, 1, 1)).condition == "Cannot tell"
    assert assessed(healthy(), start=datetime(2090, 1, 1)).condition == "Cannot tell"


def test_a_past_period_is_judged_as_it_stood_at_its_end():
    assert assessed(degrading(), end=healthy().period.end).condition == "Healthy"
    earlier = assessed(degrading(), end=degrading().period.end - 2 * DAY)
    assert (earlier.condition, earlier.deadline) == ("Alarm", None)
    assert assessed(degrading(), end=pumps.HISTORY.failures[3].start + 5 * HOUR).condition == "Down"

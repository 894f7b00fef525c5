import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pumpdiag.gui.plots.envelope import Columns, Pyramid

ORIGIN = 1_700_000_000


@st.composite
def views(draw):
    """Unevenly spaced samples with gaps and NaN, and a view that may miss them altogether."""
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    count = draw(st.sampled_from([0, 1, 2, 3, 4, 5, 16, 17, 63, 64, 500, 4096, 20_011]))
    pauses = random.choice([1, 2, 60, 5000], count, p=[0.7, 0.2, 0.098, 0.002])
    seconds = ORIGIN + np.cumsum(pauses)
    values = random.normal(size=count).astype(np.float32)
    values[random.random(count) < draw(st.sampled_from([0, 0.1, 0.99]))] = np.nan
    whole = max(pauses.sum(), 10)
    start = ORIGIN + whole * draw(st.floats(-0.3, 1.1))
    end = start + max(whole * draw(st.floats(0, 1.5)), 10)
    return seconds, values, start, end, draw(st.integers(1, 300))


def columns_of(seconds, start, end, width):
    return Columns((seconds * 10**9).astype("datetime64[ns]"), start, end, width)


@settings(max_examples=200)
@given(views())
def test_each_column_holds_the_extremes_of_its_samples(view):
    seconds, values, start, end, width = view
    columns = columns_of(seconds, start, end, width)
    envelope = columns.envelope(Pyramid(values))
    held = [values[a : b + 1] for a, b in zip(columns.firsts, columns.lasts, strict=True)]
    np.testing.assert_array_equal(envelope.highs, [np.fmax.reduce(part) for part in held])
    np.testing.assert_array_equal(envelope.lows, [np.fmin.reduce(part) for part in held])


@settings(max_examples=200)
@given(views())
def test_every_visible_sample_is_drawn_once_and_within_a_pixel_of_its_place(view):
    seconds, _, start, end, width = view
    columns = columns_of(seconds, start, end, width)
    drawn_at = np.full(len(seconds), np.nan)
    for x, first, last in zip(columns.x, columns.firsts, columns.lasts, strict=True):
        assert np.isnan(drawn_at[first : last + 1]).all()
        drawn_at[first : last + 1] = x
    place = (seconds - start) / (end - start) * width
    visible = (place > 1e-4) & (place < width - 1e-4)
    assert (np.abs(drawn_at + 0.5 - place)[visible] <= 1.001).all()
    assert ((drawn_at >= 0) & (drawn_at < width))[visible].all()


def test_the_work_for_a_frame_does_not_grow_with_the_samples():
    def reads(count):
        columns = columns_of(ORIGIN + np.arange(count), ORIGIN + 7, ORIGIN + count - 7, 200)
        return len(columns._order)

    assert reads(1_000_000) < 2 * reads(10_000) < 4000

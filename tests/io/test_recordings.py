import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from deepclust import AutoCluster, windows
from deepclust.errors import InputError
from deepclust.io.series.timing import steady_stretches
from deepclust.kinds.series.kind import Series
from deepclust.selection.series_levels import step_spread
from deepclust.stages.prepare import Prepare


@given(st.integers(20, 60), st.integers(2, 20), st.integers(1, 25))
def test_windows_are_the_naive_slices(length, size, stride):
    recording, starts = (
        np.sqrt(np.arange(2.0 * length)).reshape(length, 2),
        range(0, length - size + 1, stride),
    )
    cut = windows(recording, size, stride)
    np.testing.assert_array_equal(cut.rows, [recording[start : start + size].T for start in starts])
    assert cut.spans.to_numpy().tolist() == [[start, start + size - 1] for start in starts]


def test_no_window_spans_two_recordings_or_a_pause():
    seconds = [*range(6), *range(60, 64), *range(5)]
    table = pd.DataFrame(
        {"who": ["b"] * 10 + ["a"] * 5, "t": pd.to_datetime(seconds, unit="s"), "v": np.arange(15) ** 2}
    )
    cut = windows(table, "4s", time="t", id="who")
    assert [each[0].tolist() for each in cut.rows] == [[100, 121, 144, 169], [0, 1, 4, 9], [36, 49, 64, 81]]
    assert cut.ids[cut.input_order].tolist() == ["b", "b", "a"]
    with pytest.raises(InputError, match="No window of 30 readings fits"):
        windows(table, 30, time="t", id="who")


def test_one_recording_with_no_window_is_searched_for_states(cli):
    steps = np.arange(600)
    pd.DataFrame({"time": steps / 10, "v": np.sin(steps / 9)}).to_csv("a.csv", index=False)
    np.save("a.npy", np.sin(steps / 9)[None, None])
    assert "in 1 cluster" in cli("cluster", "a.csv", "--time", "time", "--out", "table").out
    assert "in 1 cluster" in cli("cluster", "a.npy", "--out", "array").out
    assert "--window 8" in cli("cluster", "a.npy", "--kind", "series", code=1).err
    assert "--time time finds its states" in cli("cluster", "a.csv", "-k", 2).out


@pytest.mark.parametrize("what", ["level", "size", "shape under free offsets and gains"])
def test_levels_and_sizes_count_where_they_form_groups(what):
    rng, truth = np.random.default_rng(0), np.arange(90)[:, None] % 3
    cycles = 2 + 2 * truth if what.startswith("shape") else 3
    series = np.sin(2 * np.pi * (cycles * np.linspace(0, 1, 60) + rng.random((90, 1)))) + rng.normal(
        0, 0.1, (90, 60)
    )
    free = rng.lognormal(0, 1, (90, 1)), rng.normal(0, 10, (90, 1))
    gain, offset = {"level": (1, 1e6 + 2 * truth), "size": (2**truth, 0)}.get(what, free)
    model = AutoCluster(random_state=0).fit((gain * series + offset)[:, None])
    assert adjusted_rand_score(truth[:, 0], model.labels_) > 0.95


def test_an_even_spread_has_no_steps():
    noise = np.random.default_rng(0).normal(size=300)
    assert step_spread(np.linspace(0, 1, 300)) is None and step_spread(np.exp(noise)) is None
    assert step_spread(noise + 7 * (np.arange(300) % 3)) == pytest.approx(1, abs=0.1)


def readings_at(seconds, **columns):
    return pd.DataFrame({"t": pd.to_datetime(seconds, unit="s"), "v": np.sin(seconds), **columns})


@pytest.mark.parametrize("units", [{"unit": "a"}, {"unit": ["a"] * 600 + ["b"] * 4_800}])
def test_a_window_of_30_seconds_lasts_that_long_at_any_rate(units):
    cut = windows(readings_at(np.r_[0:600, 600:1_200:0.125], **units), "30s", time="t", id="unit")
    starts = (cut.spans["start"] - cut.spans["start"][0]).dt.total_seconds()
    assert starts.tolist() == list(range(0, 1_200, 30))
    assert [each.shape[1] for each in cut.rows] == [30] * 20 + [240] * 20


def test_a_recording_that_changes_its_rate_is_clustered_and_drawn(cli):
    readings_at(np.r_[0:600, 600:1_200:0.125]).to_csv("a.csv", index=False)
    cli(
        "cluster",
        "a.csv",
        "--time",
        "t",
        "--window",
        "30s",
        "-k",
        2,
        "--model",
        "kmeans",
        "--join",
        "--out",
        "out",
    )
    assert len(pd.read_csv("out/labels.csv")) == 40 and pd.read_csv("out/joined.csv")["cluster"].notna().all()


def test_a_window_of_so_many_readings_loses_no_slow_stretch():
    cut = windows(readings_at(np.r_[0:600, 600:1_200:0.125]), 100, time="t")
    assert len(cut.rows) == 54 and not np.isnan(cut.rows).any()


def test_irregular_readings_are_not_taken_for_changes_of_rate():
    rng = np.random.default_rng(0)
    for intervals in (
        rng.exponential(size=5_000),
        rng.uniform(0.7, 1.3, 5_000),
        1 + (rng.random(5_000) < 0.2),
    ):
        assert len(steady_stretches(intervals.cumsum().astype(float))) == 1


def test_overlapping_windows_take_no_memory_of_their_own():
    recording = np.sin(np.arange(50_000) / 9)
    tracemalloc.start()
    cut = windows(recording, 40_000, 2)
    Series().fit(cut.rows[::50], Prepare(normalise="channel"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(cut.rows) * 40_000 > 200_000_000 and peak < 20_000_000
    with pytest.raises(InputError, match="limit is 1,000,000,000"):
        windows(np.arange(70_000.0), 35_000, 1)


def test_a_long_array_is_not_copied_for_each_of_its_readings():
    steps = np.arange(1_000_000.0)
    assert len(windows(steps[None, None], 1_000).rows) == 1_000

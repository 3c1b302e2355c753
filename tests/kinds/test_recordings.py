import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score

from deepclust import AutoCluster, edit, explain, explore, load, refit
from deepclust.errors import InputError

STATE = np.repeat([0, 1, 0, 2, 1, 2], 700)
STEPS = np.arange(len(STATE))


def noise(seed=0):
    return np.random.default_rng(seed).normal(size=len(STATE))


def pump(state=STATE, seed=0):
    flow = np.sin(STEPS * np.array([0.1, 0.45, 0.1])[state]) + 0.15 * noise(seed)
    times = pd.Timestamp("2026-03-02") + pd.to_timedelta(STEPS, "s")
    return pd.DataFrame({"time": times, "flow": flow, "heat": 50 + 4 * (state == 2) + noise(seed + 1)})


def fit(recording, n_clusters="auto"):
    return AutoCluster(n_clusters, kind="recording", random_state=0).fit(recording)


DIFFERENCES = {
    "shape": np.choose(STATE, [np.sin(STEPS / 5), np.sign(np.sin(STEPS / 5)), STEPS % 31 / 15 - 1])
    + 0.1 * noise(),
    "level": 3 * STATE + noise(),
    "spread": 4.0**STATE * noise(),
    "one channel of three": np.c_[noise(1), 3 * STATE + noise(), noise(2)],
}


@pytest.mark.parametrize("difference", DIFFERENCES)
def test_states_that_come_back_are_found(difference):
    model = fit(DIFFERENCES[difference])
    assert model.n_clusters_ == 3 and adjusted_mutual_info_score(STATE, model.labels_) > 0.85


@pytest.mark.parametrize(
    "readings",
    [noise(), np.sin(STEPS / 9) + 0.2 * noise(), np.sin(STEPS)],
    ids=["noise", "rhythm", "exact rhythm"],
)
def test_a_recording_with_one_state_gets_one(readings):
    model = fit(readings)
    assert model.n_clusters_ == 1 and model.structure_ == "none"


@pytest.mark.parametrize("count", [2, 4])
def test_a_given_number_of_states_is_kept(count):
    assert len(set(fit(pump(), count).labels_)) == count


def test_a_new_recording_gets_the_same_states():
    model = fit(pump())
    model.save("model")
    state = STATE[::-1]
    wanted = pd.Series(model.labels_).groupby(STATE).median().to_numpy()[state]
    assert (load("model").predict(pump(state, seed=5)) == wanted).mean() > 0.95
    assert (refit(model, pump(state, seed=5)).labels_ == wanted).mean() > 0.95
    assert edit(model, merge=[[0, 1]]).n_clusters_ == 2
    assert explain(model, pump()).clusters["description"].str.contains("flow|heat").all()


def test_the_labels_have_a_line_for_each_stretch(cli):
    pump().sample(frac=1, random_state=0).to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "--time", "time", "--join", "--out", "out")
    stretches = pd.read_csv("out/labels.csv", parse_dates=["start", "end"])
    starts = (stretches["start"] - pd.Timestamp("2026-03-02")).dt.total_seconds()
    np.testing.assert_allclose(starts, 700 * np.arange(6), atol=40)
    assert list(pd.factorize(stretches["cluster"])[0]) == [0, 1, 0, 2, 1, 2]
    assert stretches["end"].iloc[-1] == pump()["time"].iloc[-1]
    assert (
        adjusted_mutual_info_score(STATE, pd.read_csv("out/joined.csv").sort_values("time")["cluster"]) > 0.85
    )
    cli("predict", "out/model", "a.csv", "--out", "again.csv")
    cli("edit", "out", "--name", "0=Idle", "--out", "edited")
    cli("cluster", "a.csv", "--like", "out/model", "--out", "refitted")
    for path in ("again.csv", "edited/labels.csv", "refitted/labels.csv"):
        assert pd.read_csv(path)["cluster"].equals(stretches["cluster"])
    with explore("out"):
        pass


def test_no_stretch_spans_two_recordings(cli):
    pump().assign(machine=np.where(STEPS < 1_000, "a", "b")).to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "--kind", "recording", "--id", "machine", "--time", "time", "--out", "out")
    assert list(pd.read_csv("out/labels.csv")["id"]) == ["a", "a", "b", "b", "b", "b", "b"]


def test_gaps_are_bridged():
    recording = pump()
    recording.loc[STEPS % 97 < 3, "flow"] = np.nan
    assert adjusted_mutual_info_score(STATE, fit(recording).labels_) > 0.85


@pytest.mark.parametrize(("readings", "cause"), [(noise()[:50], "50 readings"), (np.ones(500), "flat")])
def test_what_has_no_states_is_refused(readings, cause):
    with pytest.raises(InputError, match=cause):
        fit(readings)

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import adjusted_rand_score

from deepclust import AutoCluster, Dataset, load
from deepclust.io import images, parts, sampling
from deepclust.io.sheets import delimited
from deepclust.runs import labelling


@pytest.fixture(autouse=True)
def small_memory(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 300)
    monkeypatch.setattr(sampling, "MIN_SAMPLE_ROWS", 20)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 1_000)
    monkeypatch.setattr(parts, "BLOCK_ROWS", 250)


@pytest.fixture
def sorted_table():
    groups = np.arange(3_000) // 1_000
    table = pd.DataFrame(9 * np.eye(3)[groups] + np.random.default_rng(0).normal(size=(3_000, 3))).round(4)
    return table.assign(late=np.where(groups > 0, table[0], np.nan)).rename(columns="x{}".format), groups


def test_the_sample_is_even_over_the_file_however_it_is_cut():
    def positions(pieces):
        parts = (Dataset(name="a", rows=rows[:, None]) for rows in np.array_split(np.arange(30_000), pieces))
        sample = sampling.draw_sample(parts, seed=0)
        assert sample.dataset.rows[:, 0].tolist() == sample.positions.tolist() and sample.n_rows == 30_000
        return sample.positions.tolist()

    assert positions(1) == positions(77) and len(positions(77)) == 300
    assert np.ptp(np.bincount(np.array(positions(77)) // 10_000)) < 40


@pytest.mark.parametrize("suffix", ["csv", "parquet", "npy"])
def test_a_sorted_file_is_fitted_on_a_sample_and_labelled_whole(suffix, sorted_table, cli, result):
    (table, groups), name = sorted_table, f"a.{suffix}"
    save = {"csv": table.to_csv, "parquet": table.to_parquet, "npy": lambda name, index: np.save(name, table)}
    save[suffix](name, index=False)
    cli("cluster", name, "--out", "out")
    labels, found = pd.read_csv("out/labels.csv"), result("out")
    assert labels["id"].tolist() == list(range(3_000)) and adjusted_rand_score(groups, labels["cluster"]) == 1
    assert (found["n_rows"], found["n_rows_fitted"], found["cluster_sizes"]) == (3_000, 300, [1_000] * 3)
    assert labels["cluster"].tolist() == load("out/model").predict(pd.DataFrame(table.to_numpy())).tolist()
    cli("predict", "out/model", name, "--out", "new.csv")
    pd.testing.assert_frame_equal(pd.read_csv("new.csv"), labels, atol=2e-4)


def test_a_stop_halfway_leaves_no_labels(sorted_table, cli, monkeypatch):
    sorted_table[0].to_csv("a.csv", index=False)
    cli("cluster", "a.csv", "-k", 3, "--model", "kmeans", "--out", "out")
    write, seen = labelling.write_labels, []

    def stopping(file, *arguments):
        write(file, *arguments)
        file.flush()
        seen.extend(
            path for path in ("new.csv", "again/labels.csv") if Path(path).exists()
        )  # As a kill finds it.
        raise KeyboardInterrupt

    monkeypatch.setattr(labelling, "write_labels", stopping)
    cli("predict", "out/model", "a.csv", "--out", "new.csv", code=130)
    cli("cluster", "a.csv", "-k", 3, "--model", "kmeans", "--out", "again", code=130)
    assert not seen and not list(Path().glob("*new*")) and not list(Path("again").rglob("labels.csv"))


def test_a_folder_too_large_for_memory_keeps_its_resolution(cli, result, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_BYTES", 1)
    monkeypatch.setattr(images, "BATCH", 8)
    Path("photos").mkdir()
    for number in range(60):
        Image.new("RGB", (224, 224), (200 * (number > 29), number, 90)).save(f"photos/{number:02}.png")
    cli("cluster", "photos", "-k", 2, "--model", "kmeans", "--out", "out")
    assert result("out")["columns"][0][2] == "224 x 224 pixels" and result("out")["n_rows_fitted"] == 20
    assert adjusted_rand_score(np.arange(60) > 29, pd.read_csv("out/labels.csv")["cluster"]) == 1


def test_a_group_of_one_in_two_hundred_is_a_cluster_and_scattered_junk_is_not():
    rng, groups = np.random.default_rng(0), np.r_[np.arange(23_880) % 3, [3] * 120]
    rows = np.r_[9 * np.eye(8)[groups] + rng.normal(size=(24_000, 8)), rng.uniform(-60, 60, (120, 8))]
    model = AutoCluster(sample_size=5_000, random_state=0).fit(rows)
    assert model.n_clusters_ == 4 and adjusted_rand_score(groups, model.labels_[:24_000]) > 0.999
    assert model.outliers_[23_880:24_000].mean() < 0.2 and model.outliers_[24_000:].all()

"""Python takes what other libraries hand over."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import torch
from scipy import sparse
from sklearn.cluster import DBSCAN
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE
from sklearn.pipeline import make_pipeline

from deepclust import DeepClustering, load
from deepclust.errors import InputError
from deepclust.stages.prepare import Prepare


def fitted(data):
    return DeepClustering(3, encoder=None, random_state=0).fit(data)


TABLES = {
    "polars": lambda table: pl.DataFrame(table.to_dict("list")),
    "arrow": pa.Table.from_pandas,
    "arrow types": lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
    "objects": pd.DataFrame.to_numpy,
    "lists": lambda table: table.to_numpy().tolist(),
    "records": lambda table: table.to_dict("records"),
    "columns": lambda table: table.to_dict("list"),
    "periods": lambda table: table.assign(since=pd.PeriodIndex(table["since"], freq="D")),
}


@pytest.mark.parametrize("name", TABLES)
def test_any_table_is_prepared_as_a_pandas_frame_is(name, customers):
    other = TABLES[name](customers)
    np.testing.assert_array_equal(fitted(other).prepared(other), fitted(customers).prepared(customers))


def test_sparse_and_masked_arrays(blobs):
    X = blobs[0]
    for matrix in (sparse.csr_matrix(X), sparse.dok_array(X)):
        np.testing.assert_array_equal(fitted(matrix).labels_, fitted(X).labels_)
    masked = np.ma.masked_equal(np.where(X > 9, -9_999, X), -9_999)
    blank = pd.DataFrame(np.where(X > 9, np.nan, X))
    np.testing.assert_array_equal(fitted(masked).prepared(masked), fitted(blank).prepared(blank))
    with pytest.raises(InputError, match="limit is"):
        fitted(sparse.csr_matrix((100_000, 50_000)))


def test_a_column_of_vectors_is_a_column_for_each_place(blobs):
    table = pd.DataFrame({"v": list(blobs[0]), "w": blobs[0][:, 0]})
    assert [line[0] for line in fitted(table).preparer_.describe()] == ["w", *(f"v[{n}]" for n in range(6))]


PANELS = {
    "plain lists": lambda rows: [each[0].tolist() for each in rows],
    "pandas series": lambda rows: [pd.Series(each[0]) for each in rows],
    "frames": lambda rows: [pd.DataFrame(each.T) for each in rows],
    "nested": lambda rows: pd.DataFrame({"v": [pd.Series(each[0]) for each in rows]}),
    "indexed": lambda rows: pd.concat(dict(enumerate(pd.DataFrame(each.T) for each in rows))),
    "dated": lambda rows: pd.concat(
        {
            n: pd.DataFrame(each.T, pd.period_range("2020-01", periods=each.size, freq="M"))
            for n, each in enumerate(rows)
        }
    ),
}


@pytest.mark.parametrize("name", PANELS)
def test_any_panel_is_prepared_as_a_list_of_arrays_is(name, shapes):
    other = PANELS[name](shapes[0])
    np.testing.assert_array_equal(fitted(other).prepared(other), fitted(shapes[0]).prepared(shapes[0]))


def test_a_table_with_two_index_levels_is_still_a_table(customers):
    assert len(fitted(customers.set_index(["city", "segment"])[["age", "spend"]]).labels_) == 120


def test_channels_last_is_refused_and_many_channels_are_not():
    walks = np.random.default_rng(0).normal(size=(9, 20, 60)).cumsum(axis=2)
    for channels in (3, 20):
        with pytest.raises(InputError, match="channels last"):
            fitted(walks[:, :channels].transpose(0, 2, 1))
    assert fitted(walks[:, :, :15]).n_features_in_ == 20


def test_names_go_in_and_come_out(customers):
    table = customers.set_axis(range(500, 620))
    model = DeepClustering(3, encoder=None, manifold="pca").set_output(transform="pandas").fit(table)
    codes = model.transform(table)
    assert codes.columns.tolist() == [f"deepclustering{n}" for n in range(3)] and codes.index.equals(
        table.index
    )
    model.save("model")
    assert load("model").feature_names_in_.tolist() == table.columns.tolist()
    assert not hasattr(model.fit(table.to_numpy()), "feature_names_in_")


def test_one_record_gets_one_label(customers):
    model = fitted(customers)
    for record in (customers.iloc[4].to_dict(), customers.iloc[4]):
        assert model.predict(record).tolist() == [model.labels_[4]]


@pytest.mark.parametrize("shape", [(30, 6), (30, 2, 20), (30, 1, 8, 8)])
def test_a_tensor_is_read_as_its_array_is(shape):
    tensor = torch.rand(shape, generator=torch.Generator().manual_seed(0))
    for data in (tensor.clone().requires_grad_(), tensor.bfloat16(), list(tensor.clone().requires_grad_())):
        np.testing.assert_allclose(fitted(data).prepared_, fitted(tensor.numpy()).prepared_, atol=0.03)


@pytest.mark.parametrize("held", [np.asarray, lambda X: X / 16, lambda X: list((15 * X).astype(np.uint8))])
def test_a_stack_of_grey_images_is_images(held):
    assert fitted(held(load_digits().images[:60])).prepared_.shape == (60, 1, 8, 8)


def test_series_with_as_many_channels_as_steps_are_still_series():
    walks = np.random.default_rng(0).normal(size=(30, 16, 16)).cumsum(axis=2)
    assert fitted(walks).kind_ == fitted(walks + 100).kind_ == "series"


@pytest.mark.parametrize(
    "spell", [pd.to_datetime, lambda times: times.astype(str), lambda times: times.to_period()]
)
def test_a_frame_of_readings_may_have_its_times_in_a_column(spell, shapes):
    def frame(series):
        times = pd.date_range("2024-03-01", periods=series.size, freq="h")
        return pd.DataFrame({"when": spell(times), "level": series[0]})[::-1]

    frames = [frame(series) for series in shapes[0][:9]]
    np.testing.assert_array_equal(fitted(frames).prepared_, fitted(shapes[0][:9]).prepared_)
    with pytest.raises(InputError, match="column 'site'"):
        fitted([each.assign(site="north") for each in frames])


@pytest.mark.parametrize("factor", [2.0**-660, 2.0**140, 2.0**660])
@pytest.mark.parametrize(
    ("shape", "settings"),
    [
        ((30, 3), {}),
        ((30, 3), {"prepare": Prepare(scale="rms")}),
        ((30, 9), {"kind": "embeddings"}),
        ((30, 2, 20), {}),
        ((30, 2, 20), {"prepare": Prepare(normalise="channel")}),
        ((30, 1, 4, 4), {}),
    ],
)
def test_the_unit_of_the_values_makes_no_difference(factor, shape, settings):
    X = np.random.default_rng(0).normal(size=shape)
    model = DeepClustering(3, encoder=None, random_state=0, **settings)
    np.testing.assert_allclose(model.fit(X * factor).prepared_.copy(), model.fit(X).prepared_, atol=1e-5)


@pytest.mark.parametrize("slot", ["manifold", "clusterer"])
def test_a_matrix_of_distances_is_refused(slot, blobs):
    stage = {
        "manifold": TSNE(metric="precomputed"),
        "clusterer": make_pipeline(DBSCAN(metric="precomputed")),
    }[slot]
    with pytest.raises(InputError, match="precomputed"):
        DeepClustering(3, encoder=None, **{slot: stage}).fit(blobs[0])

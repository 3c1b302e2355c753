"""Python takes what other libraries hand over."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from deepclust import DeepClustering, load
from deepclust.errors import InputError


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

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepclust.errors import InputError
from deepclust.io.series.resampling import resample
from deepclust.kinds.series.kind import Series
from deepclust.stages.prepare import Prepare

NAN = np.nan


def test_padding_is_cut_and_a_gap_is_filled_and_masked():
    rows = [np.array([[0, NAN, 2, 3, NAN, NAN]]), np.array([[3.0, 2, 1, 0]])]
    values = Series().fit(rows, Prepare(normalise="none")).transform(rows)
    assert values.data[0].tolist() == [[0, 1, 2, 3]]
    assert values.mask[0].tolist() == [[False, True, False, False]]


def test_only_normalising_by_channel_keeps_levels():
    rows = [np.array([[0.0, 2]]), np.array([[10.0, 12]])]
    assert Series().fit(rows, Prepare()).transform(rows)[:, 0].tolist() == [[-1, 1], [-1, 1]]
    by_channel = Series().fit(rows, Prepare(normalise="channel")).transform(rows)
    np.testing.assert_allclose(by_channel[:, 0], np.array([[-6, -4], [4, 6]]) / 26**0.5, rtol=1e-6)


@given(st.integers(2, 60), st.integers(1, 200))
def test_shortening_keeps_the_mean(length, more):
    series = np.random.default_rng(length).normal(size=(2, length + more))
    np.testing.assert_allclose(resample(series, length).mean(axis=1), series.mean(axis=1), atol=1e-9)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (np.full((1, 4), NAN), "Series 1 has no readings"),
        (np.ones((2, 4)), "Series 1 has 2 channel"),
        (np.full((1, 4), np.inf), "Series 1 holds infinity"),
    ],
)
def test_an_unusable_series_is_named(bad, message):
    with pytest.raises(InputError, match=message):
        Series().fit([np.ones((1, 4)), bad], Prepare())

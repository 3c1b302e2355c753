"""What is learned at fit is not guessed again."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from deepclust import DeepClustering, load
from deepclust.errors import InputError

GERMAN, DAYS = ["4,75", "1.250,00", "3,10"], ["13/01/2024", "25/06/2024", "01/12/2024"]
KILOS, BIRTHS = ["60 kg", "75.5 kg", "90 kg"], ["15/03/40", "15/03/62", "15/03/99"]


def fitted(values):
    DeepClustering(2, encoder=None, random_state=0).fit(frame(values * 10)).save("model")
    return load("model")


def frame(values):
    return pd.DataFrame({"x": values})


@pytest.mark.parametrize(
    ("training", "new", "same_as"),
    [
        (GERMAN, "1.250", "1.250,00"),
        (DAYS, "01/12/2024", "2024-12-01"),
        (BIRTHS, "01/01/45", "1945-01-01"),
        (KILOS, "60000 g", "60 kg"),
        (KILOS, 60, "60 kg"),
        ([True, False], 1, True),
        (["yes", "no"], "FALSE", "no"),
        ([0, 1], "yes", 1),
    ],
)
def test_a_lone_row_is_read_as_training_was(training, new, same_as):
    model = fitted(training)
    np.testing.assert_allclose(model.prepared(frame([new])), model.prepared(frame([same_as])), rtol=1e-6)


@pytest.mark.parametrize(
    ("training", "batch", "message"),
    [
        (GERMAN, ["1.250", "4.75"], "decimal mark ','"),
        (DAYS, ["01/02/2024", "01/25/2024"], "d/m/y in training"),
        (KILOS, ["60 kg"] * 9 + ["3 m"], r"a number \(in kg\), but has '3 m'"),
        (["$5", "$9"], ["€5"], "but has '€5'"),
        (["5%", "90%"], [0.05], "percent"),
        ([1.5, 9.5], [None] * 3, "is empty"),
        ([1.5, 9.5], ["old"], "but has 'old'"),
        (["a", "b", "c"], [""] * 9, "is empty"),
        (["a", "b", "c"], [1, 2, 3] * 9, "none of the values"),
        ([True, False], ["maybe"], "none of the values"),
        (DAYS, [45_000, 45_001], "should hold a date"),
    ],
)
def test_a_batch_that_cannot_be_read_so_is_refused_by_column(training, batch, message):
    with pytest.raises(InputError, match=f"'x'.*{message}"):
        fitted(training).predict(frame(batch))


def test_a_blank_here_and_there_is_no_reason_to_refuse():
    model = fitted([1.5, 2.5, 9.5])
    assert model.predict(frame([None])) == model.predict(frame([2.5]))
    assert len(model.predict(frame(["1", "2", "unknown"]))) == 3


@pytest.mark.parametrize("layout", [[], ["--id", "who", "--time", "t", "--normalise", "none"]])
def test_a_new_file_is_read_with_the_training_files_mark(layout, cli):
    lines = (f"{who};{t};{'1.250,50' if who % 2 else '1,25'}\n" for who in range(12) for t in range(3))
    Path("old.csv").write_text("".join(["who;t;spend\n", *lines]))
    Path("new.csv").write_text("who,t,spend\n1,0,1.250\n1,1,1.250\n")
    layout = layout or ["--ignore", "who", "--ignore", "t"]
    cli("cluster", "old.csv", *layout, "-k", 2, "--model", "kmeans", "--out", "out")
    cli("predict", "out/model", "new.csv", "--out", "labels.csv")
    assert pd.read_csv("labels.csv")["cluster"][0] == pd.read_csv("out/labels.csv")["cluster"].iloc[-1]

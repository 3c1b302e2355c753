import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from deepclust import AutoCluster, explain
from deepclust.io.cells.column import Cells
from deepclust.kinds.tables.roles import infer_role
from deepclust.stages.prepare import Prepare

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
SCALES = [
    AGREEMENT,
    ["never", "rarely", "sometimes", "often", "always"],
    [
        "Very dissatisfied",
        "Dissatisfied",
        "Neither satisfied nor dissatisfied",
        "Satisfied",
        "Very satisfied",
    ],
    ["very low", "low", "medium", "high", "very high"],
    ["XS", "S", "M", "L", "XL"],
    ["1 - Hate it", "2 - Meh", "3 - Fine", "4 - Good", "5 - Love it"],
    ["Under 18", "18-24", "25-34", "35-64", "65+"],
    ["None", "1-2 a week", "3-4 a week", "5-6 a week", "7 or more a week"],
    ["Not at all", "Slightly", "Moderately", "Very", "Extremely"],
    [
        "Not at all effective",
        "Not so effective",
        "Somewhat effective",
        "Very effective",
        "Extremely effective",
    ],
    ["Very unfair", "Somewhat unfair", "Neutral; no opinion", "Somewhat fair", "Very fair"],
    ["Much worse", "A little worse", "About the same", "A little better", "Much better"],
    ["None of the time", "A little of the time", "Some of the time", "Most of the time", "All of the time"],
    ["Once a year or less", "Once a month", "A few times per month", "A few times per week", "Every day"],
]


@pytest.fixture
def points():
    rng = np.random.default_rng(0)
    centres = np.array([[0.5, 0.5, 3.5, 2], [3.5, 3.5, 0.5, 2]])[np.arange(120) % 2]
    values = (centres + rng.normal(0, 0.8, centres.shape)).round().clip(0, 4).astype(int)
    return pd.DataFrame(values, columns=["price", "service", "speed", "choice"])


def in_words(points, scale):
    return points.map(scale.__getitem__)


def prepared(table, **settings):
    return AutoCluster(2, prepare=Prepare(**settings), random_state=0).fit(table).prepared_


@pytest.mark.parametrize("scale", SCALES, ids=lambda scale: scale[0])
def test_words_are_read_as_their_points(points, scale):
    np.testing.assert_allclose(prepared(in_words(points, scale)), prepared(points + 1), atol=1e-5)


@pytest.mark.parametrize(
    "values", [["red", "very red", "blue"], ["direct", "indirect", "online"], ["None", "18-24", "25-34"]]
)
def test_values_that_only_resemble_a_scale_are_a_category(values):
    assert infer_role(Cells(pd.Series(values * 20, name="a"))).role == "category"


def test_any_other_order_can_be_given(points):
    scale = ["tin", "bronze", "silver", "gold", "platinum"]
    words, wanted = in_words(points, scale), prepared(points + 1)
    np.testing.assert_allclose(prepared(words, orders=dict.fromkeys(words, scale)), wanted, atol=1e-5)
    np.testing.assert_allclose(prepared(words.astype(pd.CategoricalDtype(scale, True))), wanted, atol=1e-5)


def test_an_unknown_order_is_asked_for(cli, points):
    points.assign(medal=np.array(["tin", "gold", "silver"])[np.arange(120) % 3]).to_csv("a.csv", index=False)
    assert "--order" in cli("cluster", "a.csv", "--role", "medal=ordinal", "--out", "out", code=1).err
    assert "ordinal" in cli("cluster", "a.csv", "--order", "medal=tin,silver,gold", "--out", "out").out


def test_a_new_row_is_read_on_the_training_scale(points):
    words = in_words(points, AGREEMENT)
    model = AutoCluster(2, random_state=0).fit(words)
    np.testing.assert_allclose(model.prepared(words[:1].map(str.upper)), model.prepared_[:1])


@pytest.mark.parametrize("as_words", [True, False])
def test_ratings_are_not_described_by_ratios(points, as_words):
    table = in_words(points, AGREEMENT) if as_words else points + 1
    descriptions = explain(AutoCluster(2, random_state=0).fit(table), table).clusters["description"]
    assert not descriptions.str.contains("times|%").any()
    assert descriptions.str.contains("(?i)agree").all() == as_words


def test_the_personality_survey_in_words(real):
    words = pd.read_csv(real("real/bfi_words.csv"))
    questions = [f"{trait}{number}" for trait in "ACENO" for number in range(1, 6)]
    tables = words[questions], pd.read_csv(real("real/bfi.csv"))[questions]
    assert adjusted_rand_score(*(AutoCluster(random_state=0).fit_predict(each) for each in tables)) >= 0.95

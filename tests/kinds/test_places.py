import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from deepclust import AutoCluster, explain, load, refit
from deepclust.describing.places import kilometres, plan_view, spelt_place
from deepclust.errors import InputError
from deepclust.kinds.tables.places import find_places

TOWN = np.arange(150) % 3


@pytest.fixture
def visits():
    """Three towns, of which the first lies on the date line."""
    places = np.array([[-17, 180], [-30, 168], [-12, 195]])[TOWN] + np.random.default_rng(0).normal(
        size=(150, 2)
    )
    return pd.DataFrame(places.round(3), columns=["Latitude", "Longitude"])


def signed(visits):
    return visits.assign(Longitude=((visits["Longitude"] + 180) % 360 - 180).round(3))


def test_distances_are_along_the_ground():
    paris, new_york = 48.8566 + 2.3522j, 40.7128 - 74.006j
    np.testing.assert_allclose(kilometres(np.array([new_york, 90 + 0j]), paris), [5_837, 4_575], atol=2)


def test_a_map_has_north_up_and_is_not_cut_at_the_date_line():
    (west, south), (east, north) = plan_view(np.array([-1 + 179j, 1 - 179j]))
    assert (east - west, north - south) == pytest.approx((2, 2))
    assert spelt_place(-20.44 + 181.4j, radius=200) == "20.4°S 178.6°W"


def test_both_ways_to_count_longitude_give_the_same_clusters(visits):
    model = AutoCluster(random_state=0).fit(visits)
    assert adjusted_rand_score(TOWN, model.labels_) == 1
    model.save("model")
    other = signed(visits)
    for labels in (
        AutoCluster(random_state=0).fit_predict(other),
        load("model").predict(other),
        refit(model, other).labels_,
    ):
        np.testing.assert_array_equal(labels, model.labels_)


def test_a_cluster_is_described_by_its_centre_and_radius(visits):
    model = AutoCluster(random_state=0).fit(visits)
    description = explain(model, visits).clusters["description"][model.labels_[1]]
    assert description == "mostly within 217 km of 30.2°S 167.8°E"


def test_columns_of_any_name_can_be_a_place(cli, visits):
    signed(visits).set_axis(["y", "x"], axis=1).to_csv("a.csv", index=False)
    assert " km of " in cli("cluster", "a.csv", "--place", "y,x", "--out", "out").out
    assert adjusted_rand_score(TOWN, pd.read_csv("out/labels.csv")["cluster"]) == 1
    cli("predict", "out/model", "a.csv", "--out", "again.csv")
    assert pd.read_csv("again.csv")["cluster"].equals(pd.read_csv("out/labels.csv")["cluster"])
    assert "no latitude" in cli("cluster", "a.csv", "--place", "x,y", "--out", "swapped", code=1).err


@pytest.mark.parametrize(
    "names", [("Lat", "Long_"), ("reclat", "reclong"), ("plate_lat", "plate_lng"), ("geoLat", "geoLon")]
)
def test_a_pair_is_known_by_its_names(visits, names):
    assert [place.sources for place in find_places(visits.set_axis(names, axis=1), {})] == [names]


def test_hemispheres_may_be_letters(cli, visits):
    visits["Latitude"] += 17
    visits.to_csv("plain.csv", index=False)
    lettered = {
        name: [f"{abs(value):.3f}° {letters[value < 0]}" for value in signed(visits)[name]]
        for name, letters in {"Latitude": "NS", "Longitude": "EW"}.items()
    }
    pd.DataFrame(lettered).to_csv("lettered.csv", index=False)
    for name in ("plain", "lettered"):
        assert "of 13.2°S 167.8°E" in cli("cluster", f"{name}.csv", "--out", name).out
    cli("predict", "plain/model", "lettered.csv", "--out", "again.csv")
    assert pd.read_csv("again.csv")["cluster"].equals(pd.read_csv("lettered/labels.csv")["cluster"])


def test_a_place_off_the_globe_is_refused(visits):
    model = AutoCluster(random_state=0).fit(visits)
    with pytest.raises(InputError, match="no latitude"):
        model.predict(visits.assign(Latitude=123.0))


def test_the_earthquakes_near_fiji(real):
    quakes = pd.read_csv(real("real/quakes.csv"))
    tables = quakes, quakes.assign(long=(quakes["long"] + 180) % 360 - 180)
    assert adjusted_rand_score(*(AutoCluster(random_state=0).fit_predict(each) for each in tables)) == 1

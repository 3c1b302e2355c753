import pandas as pd

from deepclust import DeepClustering
from deepclust.kinds.base import Trait


def test_a_cluster_is_described_in_its_columns_own_units():
    table = pd.DataFrame(
        {"kg": [1.0, 2, 3, 4, 5, 101, 102, 103, 104, 105], "kind": ["cat"] * 5 + ["pig"] * 4 + ["cat"]}
    )
    model = DeepClustering(2, encoder=None, random_state=0).fit(table)
    found = model.preparer_.traits(table, model.labels_, range(2))
    assert found[model.labels_[-1]] == [
        Trait("kg", "higher: 103 (102 to 104)", "3", 1.0),
        Trait("kind", "pig: 80%", "0%", 0.8),
    ]

import pandas as pd

from deepclust import DeepClustering
from deepclust.data.dataset import Dataset
from deepclust.report.findings import Findings
from deepclust.report.profiles import Trait, traits


def test_a_cluster_is_described_in_its_columns_own_units():
    table = pd.DataFrame(
        {"kg": [1.0, 2, 3, 4, 5, 101, 102, 103, 104, 105], "kind": ["cat"] * 5 + ["pig"] * 4 + ["cat"]}
    )
    model = DeepClustering(2, encoder=None, random_state=0).fit(table)
    found = traits(Findings(model, Dataset(name="", rows=table), model.prepared(table)))
    assert found[model.labels_[-1]] == [
        Trait("kg", "higher: 103 (102 to 104)", "3", 1.0),
        Trait("kind", "pig: 80%", "0%", 0.8),
    ]

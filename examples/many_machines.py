"""Fit on a sample of a partitioned data set, and label all of it with Dask."""

from pathlib import Path
from tempfile import TemporaryDirectory

import dask.dataframe as dd
import pandas as pd
from dask.distributed import Client
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from deepclust import AutoCluster

COLUMNS = {"cluster": "int64", "confidence": "float64", "outlier": "bool"}


def label(part, model):
    """Label one partition. It is no fair batch, so it is not checked as one."""
    if part.empty:
        return pd.DataFrame(columns=list(COLUMNS), index=part.index).astype(COLUMNS)
    found = model.assign(part, check=False)
    return pd.DataFrame(
        dict(zip(COLUMNS, [found.labels, found.confidence, found.outliers], strict=True)), part.index
    )


if __name__ == "__main__":
    # For a real cluster, give Client its scheduler's address.
    with (
        TemporaryDirectory() as name,
        Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client,
    ):
        folder, (values, truth) = Path(name), make_blobs(20_000, 5, centers=4, random_state=0)
        table = pd.DataFrame(values).add_prefix("x")
        dd.from_pandas(table, npartitions=8).to_parquet(folder / "rows")

        rows = dd.read_parquet(folder / "rows")
        sample = rows.sample(frac=0.05, random_state=0).compute()
        model = AutoCluster(random_state=0).fit(sample)  # Dask pickles it without its rows.
        rows.map_partitions(label, model, meta=COLUMNS).to_parquet(folder / "labels")

        labels = dd.read_parquet(folder / "labels").compute()["cluster"]
        assert labels.tolist() == model.predict(table).tolist(), (
            "Two workers must give the labels of one process."
        )
        print(f"ARI from {len(client.nthreads())} workers: {adjusted_rand_score(truth, labels):.2f}")

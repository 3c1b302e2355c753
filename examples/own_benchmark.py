"""A benchmark data set of one's own: a function that returns a `Dataset`. Its labels only score."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from deepclust import AutoCluster, Dataset, DeepClustering


def load_pulses(count=150, noise=0.3):
    """Return series that each hold a square, a rising or a falling pulse, at a random place."""
    rng = np.random.default_rng(0)
    pulses = {"square": np.ones(30), "rising": np.linspace(0, 1, 30), "falling": np.linspace(1, 0, 30)}
    labels = rng.choice(list(pulses), count)
    series = rng.normal(0, noise, (count, 1, 128))  # (rows, channels, time)
    for row, label, start in zip(series, labels, rng.integers(0, 98, count), strict=True):
        row[0, start : start + 30] += 3 * pulses[label]
    return Dataset(name="pulses", rows=series, labels=labels)


if __name__ == "__main__":
    data = load_pulses()
    models = {"k-means": DeepClustering(encoder=None), "auto": AutoCluster(manifold=None)}
    for name, model in models.items():
        scores = []
        for seed in range(3):
            labels = model.set_params(n_clusters=data.n_classes, random_state=seed).fit_predict(data.rows)
            scores.append(adjusted_rand_score(data.labels, labels))
        print(f"ARI of {name}, ± {np.std(scores, ddof=1):.2f} over three seeds: {np.mean(scores):.2f}")

"""Cluster the text sets with `auto` and its peers, from the same vectors.

    python scripts/benchmark_text.py FOLDER [--model NAME] [--sets NAME ...] [--no-peers] [--sccl]

FOLDER/text has an index.csv, and NAME.csv with a text and its class. Vectors are kept in outputs/vectors/.
Each method runs once on a few rows first, so that no time includes compiling.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from deepclust import AutoCluster
from deepclust.describing.keywords import keywords
from deepclust.experiments.metrics import accuracy
from deepclust.kinds.text import sentences
from deepclust.rows import MIN_SHARED

ROWS = 4_000


def auto(texts, vectors, k, seed):
    model = AutoCluster(k or "auto", kind="embeddings", random_state=seed).fit(vectors)
    keywords(texts, model.labels_, model.n_clusters_, MIN_SHARED)  # BERTopic's time has its keywords too.
    return model.labels_


def kmeans(texts, vectors, k, seed):
    return KMeans(k, n_init=10, random_state=seed).fit_predict(vectors)


def bertopic(texts, vectors, k, seed):
    from bertopic import BERTopic

    np.random.seed(seed)  # noqa: NPY002 (A seed of its own would take UMAP's threads away.)
    return np.array(BERTopic(language="multilingual").fit_transform(texts, vectors)[0])


def evoc(texts, vectors, k, seed):
    from evoc import EVoC

    return EVoC(random_state=seed).fit_predict(vectors)


def network_for(texts, name):
    name, revision, _ = sentences.locate(name or sentences.model_for(texts))
    return name, sentences.embedder(name, revision, "cpu").model


def vectors_of(set_name, texts, model):
    name = Path(model or sentences.model_for(texts)).name
    if not (path := Path("outputs/vectors", f"{set_name}.{name}.npy")).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        network, start = network_for(texts, model)[1], time.perf_counter()
        np.save(path, sentences.Embedder(network).embed(texts, ""))
        print(f"{set_name}: {name} embedded in {time.perf_counter() - start:.0f} s", flush=True)
    return np.load(path)


def sccl(texts, vectors, k, model, steps=100):
    """Return the vectors after SCCL's fine-tuning (Zhang et al. 2021), with dropout as the augmentation."""
    import copy

    import torch
    import torch.nn.functional as F

    from deepclust.nn.losses import sharpen

    torch.manual_seed(0)
    network, labels = copy.deepcopy(network_for(texts, model)[1]).train(), auto(texts, vectors, k, 0)
    centres = torch.tensor(
        np.array([vectors[labels == c].mean(axis=0) for c in np.unique(labels)]), requires_grad=True
    )
    size = vectors.shape[1]
    head = torch.nn.Sequential(torch.nn.Linear(size, size), torch.nn.ReLU(), torch.nn.Linear(size, 128))
    groups = [{"params": network.parameters(), "lr": 1e-5}, {"params": [centres, *head.parameters()]}]
    optimiser, network.max_seq_length = torch.optim.Adam(groups, lr=1e-3), 32
    for _ in range(steps):
        batch = [texts[row] for row in torch.randperm(len(texts))[:100]]
        codes = network(network.preprocess(batch * 2))["sentence_embedding"]
        views = F.normalize(head(codes))
        likeness = (views @ views.T / 0.5).fill_diagonal_(-torch.inf)
        q = F.normalize(1 / (1 + torch.cdist(codes, centres).square()), p=1)
        loss = 10 * F.cross_entropy(likeness, torch.arange(len(codes)).roll(len(batch)))
        loss += F.kl_div(q.log(), sharpen(q.detach()), reduction="batchmean")
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    network.max_seq_length = 256
    return sentences.Embedder(network.eval()).embed(texts, "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--sccl", action="store_true")
    parser.add_argument("--out", type=Path, default=Path("docs/data/text.csv"))
    options, lines = parser.parse_args(), []
    methods = [(auto, True), (auto, False)] + [(kmeans, True), (bertopic, False), (evoc, False)] * (
        not options.no_peers
    )
    for name in options.sets or pd.read_csv(options.folder / "text/index.csv")["name"]:
        table = pd.read_csv(options.folder / f"text/{name}.csv", nrows=ROWS)
        texts, truth = table.iloc[:, 0].astype(str).tolist(), pd.factorize(table.iloc[:, -1])[0]
        vectors, classes = vectors_of(name, texts, options.model), int(truth.max()) + 1
        if options.sccl:
            start, vectors = time.perf_counter(), sccl(texts, vectors, classes, options.model)
            print(f"{name}: fine-tuned and embedded in {time.perf_counter() - start:.0f} s", flush=True)
        for method, given in methods:
            if not lines or len(lines) < 3 * len(methods):
                method(texts[:500], vectors[:500], 3 * given, 0)
            for seed in range(3):
                start, labels = time.perf_counter(), method(texts, vectors, classes * given, seed)
                line = {"set": name, "method": method.__name__, "k_given": given, "seed": seed}
                line |= {"seconds": time.perf_counter() - start, "clusters": labels.max() + 1}
                lines.append(
                    line | {"acc": accuracy(truth, labels), "ari": adjusted_rand_score(truth, labels)}
                )
    runs = pd.DataFrame(lines).round(4)
    runs.to_csv(options.out, index=False)
    by_seed = runs.groupby(["k_given", "method", "seed"]).agg(
        {"acc": "mean", "ari": "mean", "seconds": "sum"}
    )
    print(by_seed.groupby(["k_given", "method"]).agg(["mean", "std"]).round(3))

"""The networks' accuracy and speed, beside ClustPy's, tslearn's and bare PyTorch."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.data import load
from benchmarks.peers import Peer
from benchmarks.records import Options, Run, timed
from deepclust import DCN, DEC, DTC, N2D, AutoCluster, DeepClustering, VaDE
from deepclust.results.metrics import against_truth
from deepclust.rows import Rows
from deepclust.training.trainer import Context, Trainer

DTC_SETS = [
    *("BeetleFly", "BirdChicken", "Computers", "Earthquakes", "ItalyPowerDemand", "MoteStrain"),
    *("PhalangesOutlinesCorrect", "ProximalPhalanxOutlineCorrect", "ShapeletSim"),
    *("SonyAIBORobotSurface1", "SonyAIBORobotSurface2", "WormsTwoClass"),
]
STEPS, BATCH_SIZE, MNIST_SHAPE = 200, 256, (20_000, 784)


def deep(options: Options) -> Iterator[Run]:
    """Accuracy against time, on "usps" and on "series", which are the 12 sets of DTC's paper. One seed."""
    seed = options.seeds[0]
    contests = {
        "usps": ("digits", ["usps"], {"auto": AutoCluster, "n2d": N2D, "dec": DEC}, _clustpy("N2D", "DEC")),
        "baselines": ("digits", ["usps"], {"dcn": DCN, "vade": VaDE}, _clustpy("DCN", "VaDE")),
        "series": (
            "ucr",
            DTC_SETS,
            {"auto": AutoCluster, "dtc": DTC},
            [Peer("tslearn k-Shape", _flat(_kshape))],
        ),
    }
    for name in filter(options.wants, contests):
        suite, names, models, others = contests[name]
        chosen = [load(suite, each) for each in names]
        methods = [Peer(f"deepclust {model}", partial(_ours, method)) for model, method in models.items()]
        if options.peers:
            methods += peers.installed([*others, Peer("scikit-learn k-means", _flat(peers.kmeans))])
        _warm_up()
        for method in methods:
            scores = []
            for data in chosen:
                labels, seconds = timed(method.fit, data.rows, data.n_classes, seed)
                scores.append(against_truth(data.truth, labels) | {"seconds": seconds})
            values = {metric: np.mean([each[metric] for each in scores]) for metric in ("acc", "ari")}
            yield Run(
                name, method.name, values | {"seconds": sum(each["seconds"] for each in scores)}, seed=seed
            )


def _ours(method: type[DeepClustering], rows: Rows, count: int | None, seed: int) -> np.ndarray:
    return method(count, random_state=seed).fit_predict(rows)


def _flat(fit: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """Return a peer that is given flat rows: pixels from 0 to 1, or series of mean 0 and deviation 1."""

    def on_flat_rows(rows: Rows, count: int, seed: int) -> np.ndarray:
        flat = np.reshape(rows, (len(rows), -1)).astype(np.float32)
        if isinstance(rows, list):
            return fit(
                (flat - flat.mean(axis=1, keepdims=True)) / flat.std(axis=1, keepdims=True), count, seed
            )
        return fit(flat / flat.max(), count, seed)

    return on_flat_rows


def _kshape(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    from tslearn.clustering import KShape

    return KShape(count, random_state=seed).fit(points).labels_


def _clustpy(*names: str) -> list[Peer]:
    def fit(name: str, points: np.ndarray, count: int, seed: int) -> np.ndarray:
        from clustpy import deep
        from umap import UMAP

        manifold = {"n_components": count, "n_neighbors": 20, "min_dist": 0.0, "random_state": seed}
        settings = {"manifold_class": UMAP, "manifold_params": manifold} if name == "N2D" else {}
        return getattr(deep, name)(count, random_state=seed, **settings).fit(points).labels_

    return [Peer(f"ClustPy {name}", _flat(partial(fit, name)), package="clustpy") for name in names]


def _warm_up() -> None:
    """Compile whatever numba compiles. UMAP's own search for neighbours starts at 4,096 rows."""
    from umap import UMAP

    rng = np.random.default_rng(0)
    AutoCluster(2).fit(rng.random((300, 1, 32)))
    _kshape(rng.random((20, 32)), 2, 0)
    UMAP(n_epochs=11, random_state=0).fit(rng.random((4_200, 10)))


def step(options: Options) -> Iterator[Run]:
    """A pretraining step, start-up included, against a bare PyTorch loop over the same network."""
    values = np.random.default_rng(0).random(MNIST_SHAPE, dtype=np.float32)
    loops = {"bare PyTorch": _bare_loop, "deepclust": _our_loop}
    for precision, turn, name in itertools.product((32, "auto"), options.seeds, loops):
        trainer = Trainer(accelerator="cpu", precision=precision)
        variant = "bfloat16" if trainer.bfloat16 else "float32"
        _, seconds = timed(loops[name], values, trainer)
        yield Run("784 features", name, {"milliseconds": 1_000 * seconds / STEPS}, variant, turn)


def _bare_loop(values: np.ndarray, trainer: Trainer) -> None:
    import torch

    from deepclust.stages.encoders import MLP

    network = torch.nn.Sequential(*MLP().build(values.shape[1:]))
    optimiser = torch.optim.Adam(network.parameters(), 2e-3, fused=True)
    rows = torch.from_numpy(values)
    for positions in torch.randint(len(rows), (STEPS, BATCH_SIZE)):
        batch = rows[positions]
        with torch.autocast("cpu", dtype=torch.bfloat16, enabled=trainer.bfloat16):
            outputs = network(batch)
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(outputs.float(), batch).backward()
        optimiser.step()


def _our_loop(values: np.ndarray, trainer: Trainer) -> None:
    from deepclust.stages.encoders import MLP

    MLP(steps=STEPS, batch_size=BATCH_SIZE).fit(values, Context(trainer=trainer))

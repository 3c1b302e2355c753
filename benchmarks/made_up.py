"""Made-up data whose answer is known. Each maker takes a random generator and a number of rows."""

import numpy as np
import pandas as pd


def _turned(rng, points, dimensions, noise=0.0):
    axes = np.linalg.qr(rng.normal(size=(dimensions, dimensions)))[0][: points.shape[1]]
    return points @ axes + rng.normal(0, noise, (len(points), dimensions))


def _curve(rng, n, x, y, noise=0.05):
    t = rng.random(n)
    return np.c_[x(t), y(t)] + rng.normal(0, noise, (n, 2))


def _ratings(rng, n, items=10, factors=1):
    traits = rng.normal(size=(n, factors))[:, np.arange(items) % factors]
    return (3.3 + traits + rng.normal(0, 0.7, (n, items))).round().clip(1, 5)


def _mixed(rng, n):
    table = pd.DataFrame({"age": rng.normal(40, 10, n), "spend": rng.lognormal(4, 1, n)})
    return table.assign(town=rng.choice(list("abcd"), n), member=rng.random(n) < 0.3)


STEPS = np.linspace(0, 1, 80)
NO_GROUPS = {
    "gaussian": lambda rng, n: rng.normal(size=(n, 5)),
    "wide gaussian": lambda rng, n: rng.normal(size=(n, 200)),
    "one column": lambda rng, n: rng.normal(size=(n, 1)),
    "correlated": lambda rng, n: rng.normal(size=(n, 8)) @ rng.normal(size=(8, 8)),
    "uniform square": lambda rng, n: rng.random((n, 2)),
    "uniform cube": lambda rng, n: rng.random((n, 6)),
    "skewed": lambda rng, n: rng.lognormal(0, 1, (n, 4)),
    "skewed together": lambda rng, n: np.exp(rng.normal(size=(n, 1)) + rng.normal(0, 0.5, (n, 6))),
    "skewed to the left": lambda rng, n: -rng.exponential(size=(n, 3)),
    "heavy tails": lambda rng, n: rng.standard_t(2, (n, 4)),
    "shares": lambda rng, n: rng.dirichlet([1.0] * 4, n),
    "counts": lambda rng, n: rng.poisson(3, (n, 3)),
    "rare counts": lambda rng, n: rng.poisson(0.7 * rng.gamma(2, 0.5, (n, 1)), (n, 6)),
    "ratings of one factor": _ratings,
    "three ratings": lambda rng, n: _ratings(rng, n, 3),
    "ratings of three factors": lambda rng, n: _ratings(rng, n, 15, 3),
    "rounded": lambda rng, n: np.c_[rng.normal(0, 2, n).round(), rng.normal(size=n)],
    "unrelated categories": _mixed,
    "parabola": lambda rng, n: _curve(rng, n, lambda t: 2 * t - 1, lambda t: (2 * t - 1) ** 2),
    "ring": lambda rng, n: _curve(rng, n, lambda t: np.cos(6.283 * t), lambda t: np.sin(6.283 * t)),
    "horseshoe in 10 dimensions": lambda rng, n: _turned(
        rng, _curve(rng, n, lambda t: np.cos(5 * t), lambda t: np.sin(5 * t)), 10, 0.05
    ),
    "random walks": lambda rng, n: rng.normal(size=(n, 1, 80)).cumsum(axis=2),
    "random walks as a table": lambda rng, n: rng.normal(size=(n, 40)).cumsum(axis=1),
    "a sine at random phases": lambda rng, n: (
        np.sin(19 * STEPS + 6.283 * rng.random((n, 1, 1))) + rng.normal(0, 0.2, (n, 1, 80))
    ),
    "a bump at random places": lambda rng, n: (
        np.exp(-(((STEPS - rng.uniform(0.2, 0.8, (n, 1))) / 0.1) ** 2)) + rng.normal(0, 0.03, (n, 80))
    ),
    "white noise": lambda rng, n: rng.normal(size=(n, 1, 80)),
}


def blobs(rng, n, count, dimensions, apart=8.0, shares=None):
    """Return round blobs of deviation 1, whose centres lie at random but at least `apart` apart."""
    centres, side = np.zeros((1, dimensions)), apart * count ** (1 / dimensions)
    while len(centres) < count:
        new, side = rng.uniform(0, side, dimensions), side * 1.001
        if np.linalg.norm(centres - new, axis=1).min() >= apart:
            centres = np.vstack([centres, new])
    truth = np.arange(n) % count if shares is None else rng.choice(count, n, p=shares)
    return centres[truth] + rng.normal(size=(n, dimensions)), truth


def _rare(rng, n, dimensions):
    truth = np.arange(n) % 20 == 0
    return _turned(rng, 6.0 * truth[:, None], dimensions, 1), truth


def _with_noise(rng, n, columns):
    points, truth = blobs(rng, n, 3, 2)
    return np.c_[points, rng.normal(size=(n, columns // 2)), rng.random((n, columns // 2))], truth


def _in_categories(rng, n, numbers, slips):
    truth = np.arange(n) % 3
    table = pd.DataFrame(rng.normal(size=(n, numbers))).rename(columns=str)
    for name in ("plan", "device", "payment", "channel"):
        table[name] = np.array(list("abc"))[np.where(rng.random(n) < slips, rng.integers(0, 3, n), truth)]
    return table, truth


def _parts(rng, n, *makers):
    truth = np.arange(n) % len(makers)
    return np.stack([make(rng, n) for make in makers])[truth, np.arange(n)], truth


def _arc(radius, turn=6.283, start=0.0, at=(0, 0), noise=0.05):
    def make(rng, n):
        angle = start + turn * rng.random(n)
        return at + radius * np.c_[np.cos(angle), np.sin(angle)] + rng.normal(0, noise, (n, 2))

    return make


def _waves(rng, n):
    truth = np.arange(n) % 3
    phases = (12 + 14 * truth[:, None, None]) * STEPS + 6.283 * rng.random((n, 1, 1))
    return np.sin(phases) + rng.normal(0, 0.2, (n, 1, 80)), truth


def _opinions(rng, n):
    truth = np.arange(n) % 3
    liked = np.arange(12) % 3 == truth[:, None]
    return (2 + 2.4 * liked + rng.normal(0, 0.7, (n, 12))).round().clip(1, 5), truth


GROUPS = {
    "two blobs": lambda rng, n: blobs(rng, n, 2, 2),
    "two blobs in one column": lambda rng, n: blobs(rng, n, 2, 1),
    "five blobs in 10 dimensions": lambda rng, n: blobs(rng, n, 5, 10),
    "four blobs in 100 dimensions": lambda rng, n: blobs(rng, n, 4, 100, 12),
    "uneven blobs": lambda rng, n: blobs(rng, n, 3, 4, shares=[0.7, 0.2, 0.1]),
    "95/5 in 2 dimensions": lambda rng, n: _rare(rng, max(n, 400), 2),
    "95/5 in 6 dimensions": lambda rng, n: _rare(rng, max(n, 400), 6),
    "15 blobs": lambda rng, n: blobs(rng, max(n, 450), 15, 2),
    "40 blobs in 8 dimensions": lambda rng, n: blobs(rng, max(n, 1_000), 40, 8),
    "2 columns of noise": lambda rng, n: _with_noise(rng, n, 2),
    "4 columns of noise": lambda rng, n: _with_noise(rng, n, 4),
    "20 columns of noise": lambda rng, n: _with_noise(rng, n, 20),
    "24 rows": lambda rng, n: blobs(rng, 24, 2, 3, 10),
    "45 rows": lambda rng, n: blobs(rng, 45, 3, 4, 10),
    "categories": lambda rng, n: _in_categories(rng, n, 0, 0.05),
    "categories beside noise": lambda rng, n: _in_categories(rng, n, 3, 0),
    "opinions": _opinions,
    "skewed groups": lambda rng, n: (lambda x, truth: (np.exp(x / 4), truth))(*blobs(rng, n, 3, 3)),
    "moons": lambda rng, n: _parts(rng, max(n, 300), _arc(1, 3.14), _arc(1, 3.14, 3.14, (1, 0.5))),
    "rings": lambda rng, n: _parts(rng, max(n, 400), _arc(1), _arc(2)),
    "three rhythms": _waves,
}

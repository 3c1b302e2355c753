"""Fitting the stages in order, each with its own seed, timing and cache entry."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from deepclust.errors import InputError
from deepclust.progress import watcher
from deepclust.rows import distinct, sample
from deepclust.stages.clusterers import Centres, Labeller
from deepclust.stages.count import choose_n_clusters
from deepclust.stages.encoders import Encoder
from deepclust.stages.fitted import Assignment, Stages
from deepclust.stages.manifolds import fit_manifold
from deepclust.stages.plan import Plan, configured
from deepclust.stages.trust import Closeness, Novelty, Outliers
from deepclust.storage.cache import StageCache
from deepclust.storage.fingerprint import derive_seed
from deepclust.training.phase import Curve
from deepclust.training.trainer import Run, Trainer

T = TypeVar("T")


class Fitting:
    """One fit in progress. Its steps are called in the order in which they stand here."""

    def __init__(
        self, values: np.ndarray, plan: Plan, *, seed: int, trainer: Trainer, cache_dir: Path | None
    ) -> None:
        self.values, self.plan, self.seed, self.trainer = values, plan, seed, trainer
        limits = trainer.max_steps, trainer.max_epochs
        self.cache = StageCache(cache_dir, values, trainer.hardware(), limits)
        self.stages = Stages()
        self.codes = self.embedding = np.asarray(values)
        self.outliers = np.zeros(len(values), bool)
        self.inliers = self.sampled = np.arange(len(values))
        self.pretrained: Encoder | None = None
        self.initial_probabilities: np.ndarray | None = None
        self.seconds: dict[str, float] = {}
        self.cached: list[str] = []
        self.curves: dict[str, Curve] = {}

    def encode(self, n_clusters: int | None) -> None:
        """Fit the encoder, and encode every row."""
        if self.plan.encoder is None:
            return
        encoder = configured(self.plan.encoder, n_clusters=n_clusters, seed=self._seed("encoder"))

        def fit(run: Run) -> list[Any]:
            return [encoder.fit(self.values, run), self._encoded(encoder)]

        self.stages.encoder, self.codes = self._stage("encoder", encoder, fit, seeded=encoder.seeded)
        self.pretrained = self.stages.encoder

    def set_outliers_aside(self, share: float) -> None:
        """Flag outliers. No later stage is fitted on the far ones."""
        if not share:
            return
        with self._timed("outliers"):
            evidence = self.stages.evidence(self.values, self.codes)
            self.stages.outliers = Outliers(share=share).fit(evidence, self._seed("outliers"))
            far = self.stages.far(self.values, self.codes)
            self.inliers = np.flatnonzero(~far)
            usual = self._drawn(2_000, "novelty")
            views = self.stages.views(self.values[usual], self.codes[usual])
            self.stages.novelties = [Novelty().fit(view, self._seed("novelty")) for view in views]
            self.outliers = far | self.stages.novel(self.values, self.codes)

    def draw_sample(self, size: int, n_clusters: int) -> None:
        """Choose the rows that the manifold and the clusterer are fitted on."""
        self.sampled = self._drawn(size, "sample")
        if len(distinct(self.codes[self.sampled])) >= n_clusters:
            return
        # The clusters asked for can be had only with the rare rows.
        self.inliers, different = np.arange(len(self.values)), distinct(self.codes)
        self.sampled = np.union1d(self.sampled, different[: max(size, n_clusters)])
        if len(different) < n_clusters:
            raise InputError(f"The encoder tells only {len(different)} row(s) apart. Ask for fewer clusters.")

    def choose_n_clusters(self, max_clusters: int) -> dict[str, Any]:
        """Weigh each number of clusters: on the manifold, unless fine-tuning needs the number before that."""
        points = self.codes
        if self.plan.finetune is None:
            self.embed(max_clusters)
            points = self.embedding
        with self._timed("n_clusters"):
            return choose_n_clusters(points[self.sampled], max_clusters, self._seed("count"))

    def finetune(self, n_clusters: int) -> None:
        """Fine-tune the encoder, and encode every row again."""
        if self.plan.finetune is None:
            return
        stage = configured(self.plan.finetune, n_clusters=n_clusters, seed=0)

        def fit(run: Run) -> list[Any]:
            rows = self.inliers
            stage.fit(self.stages.encoder, self.values[rows], self.codes[rows], n_clusters, run)
            return [stage, self._encoded(stage.encoder_)]

        fitted, codes = self._stage("finetune", [stage, self.plan.encoder, n_clusters, self.inliers], fit)
        self.initial_probabilities = fitted.assignments(self.codes, initial=True)
        self.stages.finetune, self.stages.encoder, self.codes = fitted, fitted.encoder_, codes

    def embed(self, n_clusters: int) -> None:
        """Fit the manifold on the sample, and place every row."""
        if self.plan.manifold is None:
            self.embedding = self.codes
        if self.plan.manifold is None or self.stages.manifold is not None:
            return
        stage = configured(self.plan.manifold, n_clusters=n_clusters, seed=self._seed("manifold"))

        def fit(run: Run) -> list[Any]:
            manifold = fit_manifold(stage, self.codes[self.sampled], run.seed)
            return [manifold, manifold.transform(self.codes)]

        self.stages.manifold, self.embedding = self._stage("manifold", [stage, self.sampled], fit)

    def cluster(self, n_clusters: int) -> int:
        """Fit the clusterer on the sample, and return how many clusters it has."""
        if isinstance(self.plan.clusterer, Centres):
            return n_clusters
        seed = self._seed("clusterer")
        stage = configured(self.plan.clusterer, n_clusters=n_clusters, seed=seed, is_clusterer=True)

        def fit(run: Run) -> Labeller:
            return Labeller().fit(stage, self.embedding[self.sampled], run.seed)

        self.stages.clusterer = self._stage("clusterer", [stage, self.sampled], fit)
        return self.stages.clusterer.n_clusters_

    def refine(self, n_clusters: int) -> None:
        """Self-train on the clusters found."""
        if self.plan.refine is None:
            return
        stage = configured(self.plan.refine, n_clusters=n_clusters, seed=0)

        def fit(run: Run) -> Any:
            labels, rows = self.stages.label(self.values, self.embedding)[0], self.inliers
            return stage.fit(self.values[rows], self.codes[rows], labels[rows], n_clusters, run)

        self.stages.refine = self._stage("refine", [stage, self.inliers], fit)

    def assign(self, n_clusters: int) -> Assignment:
        """Label every row just as `predict` would."""
        with self._timed("assign"):
            labels, probabilities = self.stages.label(self.values, self.embedding, self.trainer.device)
            if self.stages.refine is None:  # A self-trained network's own probabilities say more.
                rows, seed = self.sampled, self._seed("closeness")
                self.stages.closeness = Closeness().fit(self.codes[rows], labels[rows], n_clusters, seed)
            return self.stages.assess(self.codes, labels, probabilities, self.outliers)

    def _seed(self, name: str) -> int:
        return derive_seed(self.seed, name)

    def _drawn(self, size: int, name: str) -> np.ndarray:
        return self.inliers[sample(len(self.inliers), size, self._seed(name))]

    def _encoded(self, encoder: Any) -> np.ndarray:
        return encoder.transform(self.values, self.trainer.device)

    def _stage(self, name: str, settings: Any, fit: Callable[[Run], T], *, seeded: bool = True) -> T:
        seed = self._seed(name)
        with self._timed(name):
            result, reused = self.cache.fetch(
                name,
                [settings, seed if seeded else None],
                lambda folder: fit(Run(seed=seed, trainer=self.trainer, checkpoints=folder)),
            )
        curves = getattr(result[0] if isinstance(result, list) else result, "curves_", {})
        self.curves |= curves
        if reused:
            self.cached.append(name)
            for phase, curve in curves.items():  # Replayed, so that every run's log has its curves.
                for point in curve:
                    watcher().curve(phase, point["step"], {k: v for k, v in point.items() if k != "step"})
        return result

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        watcher().stage(name)
        start = time.perf_counter()
        yield
        self.seconds[name] = time.perf_counter() - start

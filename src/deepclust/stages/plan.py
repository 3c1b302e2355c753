"""From what was asked for to the stages that will run, refusing what makes no sense before any training."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from sklearn.base import clone

from deepclust.errors import InputError, suggest
from deepclust.rows import Kind
from deepclust.settings import Settings
from deepclust.stages import clusterers, encoders, manifolds
from deepclust.stages.finetune import FineTune
from deepclust.stages.recipes import SMALL_IMAGE_SIDE, recipe
from deepclust.stages.refine import SelfTrain

NAMED: dict[str, dict[str, Callable[[], Settings]]] = {
    "encoder": {
        "mlp": encoders.MLP,
        "vae": encoders.VAE,
        "temporal": encoders.Temporal,
        "orientations": encoders.Orientations,
        "kernels": encoders.Kernels,
        "backbone": encoders.Backbone,
    },
    "finetune": {
        "dec": FineTune,
        "idec": partial(FineTune, reconstruction_weight=1.0),
        "dtc": partial(
            FineTune,
            distance="cid",
            squared=False,
            spread=None,
            init="barycentres",
            reconstruction_weight=1.0,
            optimiser="adam",
            learning_rate=1e-3,
            batch_size=32,
            max_steps=100,
            refresh_interval=25,
        ),
    },
    "manifold": {
        "umap": manifolds.UMAP,
        "tsne": manifolds.TSNE,
        "isomap": manifolds.Isomap,
        "pca": manifolds.PCA,
    },
    "clusterer": {
        "gmm": clusterers.GMM,
        "kmeans": clusterers.KMeans,
        "agglomerative": clusterers.Agglomerative,
        "spectral": clusterers.Spectral,
        "hdbscan": clusterers.HDBSCAN,
        "kshape": clusterers.KShape,
        "centres": clusterers.Centres,
    },
    "refine": {"self_training": SelfTrain},
}
"""The stages that Python callers can give by name. Each has a config file of the same name and values."""

AUTO_SIZES = {"n_components": (2, 10), "code_size": (10, 30)}
"""Where these settings are "auto", they are the number of clusters, held within these bounds."""

_CONTRACTS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "encoder": (
        lambda stage: isinstance(stage, encoders.Encoder),
        "subclass deepclust's Autoencoder or Encoder",
    ),
    "finetune": (lambda stage: isinstance(stage, FineTune), "be a FineTune"),
    "manifold": (
        lambda stage: hasattr(stage, "fit_transform") or isinstance(stage, manifolds.PCA),
        "have fit_transform",
    ),
    "clusterer": (
        lambda stage: (
            hasattr(stage, "fit") or hasattr(stage, "fit_predict") or isinstance(stage, clusterers.Centres)
        ),
        "have fit_predict, or fit and predict",
    ),
    "refine": (lambda stage: isinstance(stage, SelfTrain), "be a SelfTrain"),
}


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Unfitted settings for each stage, or None where it is left out."""

    encoder: Any
    finetune: Any
    manifold: Any
    clusterer: Any
    refine: Any


def make_plan(
    asked: dict[str, Any], kind: Kind, n_rows: int, shape: tuple[int, ...], *, discrete: bool = False
) -> Plan:
    """Resolve names, "auto" and an unnamed clusterer for data of this kind, and check the combination."""
    automatic = recipe(kind, n_rows, shape, discrete=discrete)
    if asked["encoder"] == "autoencoder":
        asked = asked | {"encoder": "temporal" if kind == "series" else "mlp"}
    stages = {
        slot: automatic.get(slot) if asked[slot] == "auto" else _stage(slot, asked[slot]) for slot in NAMED
    }
    if stages["clusterer"] is None:
        from_centres = stages["finetune"] is not None and stages["manifold"] is None
        stages["clusterer"] = clusterers.Centres() if from_centres else clusterers.KMeans()
    plan = Plan(**stages)
    if problem := _nonsense(plan, kind, shape):
        raise InputError(problem)
    return plan


def _stage(slot: str, asked: Any) -> Any:
    if asked is None or asked == "none":
        return None
    if isinstance(asked, str):
        if asked not in NAMED[slot]:
            raise InputError(
                f"There is no {slot} {asked!r}. {suggest(asked, [*NAMED[slot], 'none', 'auto'])}"
            )
        return NAMED[slot][asked]()
    fits, requirement = _CONTRACTS[slot]
    if not (fits(asked) and hasattr(asked, "get_params")):
        raise InputError(
            f"{asked!r} cannot be the {slot}: it must be a scikit-learn estimator and {requirement}."
        )
    return asked.check() if isinstance(asked, Settings) else asked


def _nonsense(plan: Plan, kind: Kind, shape: tuple[int, ...]) -> str | None:
    """Return why these stages cannot work together on this data, if they cannot."""
    encoder, finetune, clusterer = plan.encoder, plan.finetune, plan.clusterer
    if encoder is not None and kind not in encoder.kinds:
        return f"The {type(encoder).__name__} encoder takes {' or '.join(encoder.kinds)}, not {kind} data."
    if finetune is not None and not isinstance(encoder, encoders.Autoencoder):
        return "Fine-tuning needs a network to tune. Choose the mlp, vae or temporal encoder."
    flat_code = isinstance(encoder, encoders.MLP | encoders.VAE)
    if finetune is not None and finetune.distance in ("cid", "acf") and flat_code:
        return f"The {finetune.distance} distance needs a code that is a series. Use the temporal encoder."
    if isinstance(clusterer, clusterers.Centres) and finetune is None:
        return "The centres clusterer uses the centres that fine-tuning learns, but there is no fine-tuning."
    if isinstance(clusterer, clusterers.Centres) and plan.manifold is not None:
        return "The learned centres lie among the codes, not on a manifold. Choose another clusterer."
    if isinstance(clusterer, clusterers.KShape) and (kind != "series" or encoder or plan.manifold):
        return "k-Shape compares whole series, so it takes series data with no encoder and no manifold."
    if plan.refine is not None and (kind != "images" or max(shape[1:]) > SMALL_IMAGE_SIDE):
        return f"Self-training takes images of at most {SMALL_IMAGE_SIDE} pixels a side."
    return None


def configured(stage: Any, *, n_clusters: int | None, seed: int, is_clusterer: bool = False) -> Any:
    """Return a copy of a stage with its seed, and whatever follows from the number of clusters, filled in."""
    settings, changes = stage.get_params(deep=False), dict[str, int]()
    for name, value in settings.items():
        if isinstance(value, str) and value == "n_clusters":
            if n_clusters is None:
                raise InputError(
                    f"This encoder's {name} is the number of clusters, so give that as a number."
                )
            changes[name] = n_clusters
        elif isinstance(stage, Settings) and name in AUTO_SIZES and value == "auto":
            fewest, most = AUTO_SIZES[name]
            changes[name] = min(max(n_clusters or 0, fewest), most)
    counts = [name for name in ("n_clusters", "n_components") if name in settings]
    if is_clusterer and n_clusters and counts:
        changes[counts[0]] = n_clusters
    if settings.get("random_state", 0) is None:
        changes["random_state"] = seed
    return clone(stage).set_params(**changes)

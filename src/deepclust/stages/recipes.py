"""What "auto" means: one recipe for each kind of data. The rules read size and shape, nothing else."""

from typing import Any

from deepclust.rows import Kind
from deepclust.stages.clusterers import GMM, KMeans
from deepclust.stages.encoders import Backbone, Kernels, Orientations
from deepclust.stages.manifolds import UMAP
from deepclust.stages.prepare.columns import CATEGORY_WEIGHT
from deepclust.stages.refine import SelfTrain

SMALL_IMAGE_SIDE = 64


def recipe(kind: Kind, n_rows: int, shape: tuple[int, ...], *, discrete: bool = False) -> dict[str, Any]:
    """Return the recommended stages for prepared rows of this shape. A stage not named is left out.

    `discrete` says that a table has categories.
    """
    if kind == "series":
        return {"encoder": Kernels(), "manifold": UMAP(n_neighbors=15, layout="fast"), "clusterer": KMeans()}
    if kind == "table":
        return _for_table(n_rows, shape[0], discrete)
    if shape[0] == 1 and max(shape[1:]) <= SMALL_IMAGE_SIDE:
        return {
            "encoder": Orientations(),
            "manifold": UMAP(layout="fast"),
            "clusterer": GMM(),
            "refine": SelfTrain(),
        }
    return {"encoder": Backbone(), "manifold": UMAP(layout="fast"), "clusterer": KMeans()}


def _for_table(n_rows: int, n_features: int, discrete: bool) -> dict[str, Any]:
    if discrete:
        # A manifold makes an island of each combination of categories. A component would collapse onto one
        # too, if it could be narrower than an evenly split indicator.
        return {"clusterer": GMM(regularisation=CATEGORY_WEIGHT**2 / 4)}
    if n_rows >= 1_000 and n_features >= 10:
        return {"manifold": UMAP(), "clusterer": GMM()}
    return {"clusterer": GMM(regularisation=0.01)}

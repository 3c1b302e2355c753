"""What "auto" means: one recipe for each kind of data. The rules read size and shape, nothing else."""

from typing import Any

from deepclust.rows import Kind
from deepclust.stages.clusterers import GMM, KMeans
from deepclust.stages.encoders import Backbone, Kernels, Orientations
from deepclust.stages.manifolds import UMAP
from deepclust.stages.refine import SelfTrain

SMALL_IMAGE_SIDE = 64


def recipe(kind: Kind, n_rows: int, shape: tuple[int, ...]) -> dict[str, Any]:
    """Return the recommended stages for prepared rows of this shape. A stage not named is left out."""
    if kind == "series":
        return {"encoder": Kernels(), "manifold": UMAP(n_neighbors=15, layout="fast"), "clusterer": KMeans()}
    if kind == "table":
        return {"manifold": UMAP(), "clusterer": GMM()}
    if shape[0] == 1 and max(shape[1:]) <= SMALL_IMAGE_SIDE:
        return {"encoder": Orientations(), "manifold": UMAP(), "clusterer": GMM(), "refine": SelfTrain()}
    return {"encoder": Backbone(), "manifold": UMAP(), "clusterer": GMM()}

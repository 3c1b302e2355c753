"""Scores from the papers' own tables, and which of them a run should be held against.

"N2D Table I" and "N2D Table II" are in McConville et al. 2020 (arXiv:1908.05968), and are single runs.
ConvDEC-DA is in Guo et al. 2018.
Holder and Bagnall 2024 (tsml-eval) give the mean of 10 seeds, on z-normalised series.
"""

import functools
from pathlib import Path
from typing import Any

import pandas as pd

_ABLATION = {  # By encoder and manifold, under a mixture.
    ("none", "none"): "GMM",
    ("mlp", "none"): "AE+GMM",
    ("none", "isomap"): "Isomap+GMM",
    ("none", "tsne"): "t-SNE+GMM",
    ("none", "umap"): "UMAP+GMM",
    ("mlp", "isomap"): "N2D (Isomap)",
    ("mlp", "tsne"): "N2D (t-SNE)",
    ("mlp", "umap"): "N2D (UMAP)",
}
_COMPARISON = {  # By encoder, fine-tuning and clusterer, with no manifold.
    ("none", "none", "kmeans"): "k-means",
    ("none", "none", "kshape"): "k-Shape",
    ("mlp", "dec", "default"): "DEC",
    ("mlp", "idec", "default"): "IDEC",
    ("mlp", "dcn", "default"): "DCN",
    ("plain", "vade", "default"): "VaDE",
    ("warped", "dec", "default"): "ConvDEC-DA",
}


@functools.cache
def _scores() -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name("published.csv"))


def published(choices: dict[str, str], data: str) -> dict[str, Any]:
    """Return the source and the scores for the method that these config choices make; empty if none."""
    encoder, finetune, manifold, clusterer, refine = (
        str(choices.get(group)).partition("_")[0]  # mlp_n2d_paper is an mlp.
        for group in ("encoder", "finetune", "manifold", "clusterer", "refine")
    )
    method = None
    if (finetune, clusterer) == ("none", "gmm"):
        method = _ABLATION.get((encoder, manifold))
    elif manifold == "none":
        method = _COMPARISON.get((encoder, finetune, clusterer.replace("centres", "default")))
    scores = _scores()
    rows = scores[(scores["method"] == method) & (scores["data"] == data)]
    if rows.empty or refine != "none" or choices.get("data") == "file":
        return {}
    # Both of N2D's tables have the plain mixture, and differ in the last digit.
    return rows.iloc[-1 if choices.get("model") == "gmm" else 0].dropna().to_dict()

"""The report's sections on the scores, the input and the model, in plain words."""

from dataclasses import dataclass

from deepclust.results.metrics import label_free, scored_rows
from deepclust.results.records import Summary
from deepclust.results.result import Result

SCORES = {
    "acc": ("Accuracy", "the share of rows whose cluster matches their true class"),
    "nmi": ("NMI", "how much the clusters say of the true classes, from 0 to 1"),
    "ami": ("AMI", "the same, less what chance would give"),
    "ari": ("ARI", "agreement with the true classes on pairs of rows; 0 is chance and 1 is perfect"),
    "silhouette_input": (
        "Silhouette",
        "how much nearer a row is to its own cluster than to the next, up to 1",
    ),
    "davies_bouldin_input": ("Davies-Bouldin", "the clusters' width against their distance; lower is better"),
}
STAGES = {
    "Informative": "columns of pure noise were looked for",
    "Directions": "the vectors were reduced to their main directions",
    "Kernels": "each series was measured by many small filters",
    "Orientations": "each image was measured by the directions of its edges",
    "Backbone": "each photo was read by a pretrained network",
    "Smooth": "each row was averaged with its nearest neighbours",
    "PCA": "the rows were reduced to their main directions",
    "Consensus": "several methods voted on the clusters",
    "KMeans": "k-means formed the clusters",
    "GMM": "a mixture of Gaussians formed the clusters",
    "Centres": "each row went to the likeliest of the learned clusters",
    "LikeliestState": "stretches of time whose windows are alike became one state",
    "SelfTrain": "a small network learned those clusters, and labelled the rows anew",
}
SLOTS = {
    "encoder": "each row was turned into a short code ({})",
    "finetune": "training went on, to draw the clusters together ({})",
    "manifold": "the rows were laid out so that neighbours stay close ({})",
    "clusterer": "{} formed the clusters",
    "refine": "the labels were refined ({})",
}
NOISE = "noise: it has one peak, and no tie to another column"
MAX_LISTED_COLUMNS = 200


@dataclass(frozen=True)
class Score:
    """One score of the result, and of plain k-means on the same rows."""

    name: str
    meaning: str
    ours: float
    plain: float


def scores(result: Result, summary: Summary) -> list[Score]:
    """Return the scores that both the result and plain k-means have."""
    baseline = result.baseline
    rows = scored_rows(result.batch.labels)
    plain = baseline.metrics | (
        label_free({"input": result.batch.prepared[rows]}, baseline.labels[rows]) if len(rows) else {}
    )
    return [
        Score(name, meaning, summary["metrics"][key], plain[key])
        for key, (name, meaning) in SCORES.items()
        if summary["metrics"].get(key) is not None and plain.get(key) is not None
    ]


def method(summary: Summary) -> str:
    """Return sentences on how the clusters were found."""
    steps = [STAGES.get(name) or SLOTS[slot].format(name) for slot, name in summary["stages"].items()]
    return f"The input was scaled. Then {'; then '.join(steps)}."


def columns(summary: Summary, ignored: list[str]) -> tuple[list[tuple[str, ...]], list[tuple[str, str]]]:
    """Return the columns that count, with their roles; and the others, each with the reason."""
    noise = summary.get("noise_columns", [])
    used = [line for line in summary["columns"] if line[1] != "ignore" and line[0] not in noise]
    left_out = [(line[0], line[2]) for line in summary["columns"] if line[1] == "ignore"]
    left_out += [(name, NOISE) for name in noise] + [(name, "as you asked") for name in ignored]
    return used, left_out

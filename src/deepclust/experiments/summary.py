"""Everything that `result.json` says about a fitted model."""

from typing import Any

import numpy as np

from deepclust.experiments.metrics import against_truth, label_free
from deepclust.judging.structure import MEANINGS
from deepclust.pipeline import DeepClustering
from deepclust.rows import flat
from deepclust.stages.numbering import sizes_of


def summarise(model: DeepClustering, truth: np.ndarray | None) -> dict[str, Any]:
    """Return the status, scores and verdicts for a model that holds its rows."""
    labels, stages, values = model.labels_, model.stages_, model.prepared_
    sizes = sizes_of(labels, stages.numbering.count)
    spaces = {"input": values, "codes": model.codes_, "manifold": model.embedding_}
    present = {
        "input": True,
        "codes": not (stages.encoder is None or stages.encoder.keeps_columns),
        "manifold": stages.manifold is not None,
    }
    empty = int((sizes[stages.numbering.in_use] == 0).sum())
    summary = {
        "status": f"{empty} of {model.n_clusters_} clusters ended empty" if empty else "ok",
        "n_rows": len(labels),
        "n_clusters": model.n_clusters_ - empty,
        "n_outliers": int(model.outliers_.sum()),
        "cluster_sizes": sizes.tolist(),
        "clusters": [
            {"name": name, "size": int(size)} for name, size in zip(model.names_, sizes, strict=True)
        ],
        "structure": model.structure_,
        "has_structure": model.structure_ == "separate",
        "verdict": MEANINGS.get(
            model.structure_, "The saved model does not say whether the data has groups."
        ),
        "metrics": against_truth(truth, labels, model.probabilities_)
        | label_free({name: points for name, points in spaces.items() if present[name]}, labels),
        "stages": model.plan_,
        "cached": model.cached_,
        "hardware": model.hardware_,
    }
    if hasattr(model.preparer_, "revision_"):
        summary["text_model"] = {"name": model.preparer_.model_, "revision": model.preparer_.revision_}
    if hasattr(stages.encoder, "kept_"):
        names = np.array(model.preparer_.feature_names(values[0].size), dtype=object)
        used = set(names[stages.encoder.kept_])
        varying = names[np.ptp(flat(values), axis=0) > 0]
        summary["noise_columns"] = list(dict.fromkeys(name for name in varying if name not in used))
    if model.changes_ is not None:
        summary["changes"] = model.changes_
    if "clearness" in (model.choice_ or ()):  # A model in format 1 has other curves.
        summary["n_clusters_choice"] = model.choice_
    if (tuned := stages.finetune) is not None and (
        start := getattr(model, "initial_probabilities_", None)
    ) is not None:
        end = tuned.assignments(model.codes_, model.device)
        if stages.clusterer is None:  # The centres are then the clusters, and have their numbers.
            end = stages.numbering.shares(end, model.codes_)
        summary["finetune"] = {
            "stop_reason": tuned.stop_reason_,
            "steps": tuned.steps_,
            "centres_restarted": tuned.revived_,
            "before": _snapshot(start, values, truth),
            "after": _snapshot(end, values, truth),
        }
    return summary


def _snapshot(assignments: np.ndarray, values: np.ndarray, truth: np.ndarray | None) -> dict[str, Any]:
    labels = assignments.argmax(axis=1)
    sizes = np.bincount(labels, minlength=assignments.shape[1]).tolist()
    return (
        against_truth(truth, labels, assignments)
        | label_free({"input": values}, labels)
        | {"cluster_sizes": sizes}
    )

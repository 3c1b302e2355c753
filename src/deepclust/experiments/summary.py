"""Everything that `result.json` says about a fitted model."""

from typing import Any

import numpy as np

from deepclust.experiments.metrics import against_truth, label_free
from deepclust.judging.structure import find_structure
from deepclust.pipeline import DeepClustering
from deepclust.stages.forward import evidence


def summarise(
    model: DeepClustering, values: np.ndarray, truth: np.ndarray | None, seed: int
) -> dict[str, Any]:
    """Return the status, scores and verdicts for a model that was just fitted on the prepared `values`."""
    labels, inliers, stages = model.labels_, ~model.outliers_, model.stages_
    sizes = np.bincount(labels[labels >= 0], minlength=model.n_clusters_)
    spaces = {"input": values, "codes": model.codes_, "manifold": model.embedding_}
    present = {"input": True, "codes": stages.encoder is not None, "manifold": stages.manifold is not None}
    unbent = evidence(stages.encoder, values, model.codes_)
    structure = find_structure(
        unbent if inliers.all() or inliers.sum() < 4 else unbent[inliers], model.n_clusters_, seed
    )
    empty = int((sizes == 0).sum())
    summary = {
        "status": f"{empty} of {len(sizes)} clusters ended empty" if empty else "ok",
        "n_rows": len(labels),
        "n_clusters": len(sizes) - empty,
        "n_outliers": int(model.outliers_.sum()),
        "cluster_sizes": sizes.tolist(),
        "has_structure": structure.found,
        "verdict": structure.verdict,
        "metrics": against_truth(truth, labels, model.probabilities_)
        | label_free({name: points for name, points in spaces.items() if present[name]}, labels),
        "stages": model.plan_,
        "cached": model.cached_,
        "hardware": model.hardware_,
    }
    if model.choice_:
        summary["n_clusters_choice"] = model.choice_
    if (tuned := stages.finetune) is not None and (start := model.initial_probabilities_) is not None:
        end = tuned.assignments(model.codes_, model.hardware_["device"])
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

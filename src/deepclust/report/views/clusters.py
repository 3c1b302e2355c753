"""The clusters of every level, as the list and the cards show them."""

from dataclasses import asdict
from typing import Any

import numpy as np

from deepclust.describing.profiles import Profile
from deepclust.drawing import colour
from deepclust.errors import counted
from deepclust.report.views.packing import packed
from deepclust.results.contrasting import Overview
from deepclust.results.result import Result
from deepclust.results.summary import cluster_records
from deepclust.results.tree import Branch

View = dict[str, Any]
N_TYPICAL = 6


def clusters_view(result: Result, shown: np.ndarray) -> View:
    """Return each level's clusters, and its labels of the `shown` rows. The level in use has cards."""
    model = result.model
    cards = _cards(result)
    levels = []
    for depth, count in enumerate(model.levels_):
        branches = sorted(
            (each for each in result.tree if each.level == count), key=lambda each: each.cluster
        )
        clusters = [_outline(each, result.counts.n_rows) for each in branches]
        if depth == model.stages_.chosen:
            clusters = [each | cards[each["number"]] for each in clusters]
        labels = packed(result.batch.level_labels[shown, depth], "int16")
        levels.append({"count": count, "clusters": clusters, "labels": labels})
    return {"data": result.dataset.name, "levels": levels, "chosen": model.n_clusters_}


def _outline(branch: Branch, n_rows: int) -> View:
    is_named = branch.name != f"cluster {branch.cluster}"
    return {
        "number": branch.cluster,
        "name": branch.name if is_named else None,
        "colour": colour(branch.cluster),
        "parent": branch.parent,
        "share": branch.size / n_rows,
        "description": branch.profile.description,
    }


def _cards(result: Result) -> dict[int, View]:
    records = cluster_records(result, shareable=False)
    n_rows = (result.whole_file or result.counts).n_rows
    cards = {}
    for cluster, profile in result.profiles.items():
        record = records[cluster]
        cards[cluster] = profile_view(profile) | {
            "size": counted(record["size"], result.kind.unit),
            "share": record["size"] / n_rows,
            "confidence": record["confidence"],
            "keywords": record.get("keywords", []),
            "described": [[name, told["text"]] for name, told in record.get("described", {}).items()],
            "totals": [[name, f"{share:.0%}"] for name, share in record.get("totals", {}).items()],
            "typical": result.typical[cluster][:N_TYPICAL].tolist(),
        }
    return cards


def profile_view(profile: Profile) -> View:
    """Return what sets some rows apart."""
    rule = profile.rule and {name: getattr(profile.rule, name) for name in ("text", "precision", "recall")}
    traits = [[trait.column, trait.here, trait.elsewhere] for trait in profile.traits]
    return {"description": profile.description, "rule": rule, "traits": traits}


def table_view(result: Result, overview: Overview, count: int) -> list[View]:
    """Return the columns of the table of clusters, at the level that has so many."""
    labels = result.batch.level_labels[:, result.model.levels_.index(count)]
    return [asdict(column) for column in overview.columns(labels)]

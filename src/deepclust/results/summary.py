"""A `Result` in plain values.

Everything that result.json says of the rows and the model is put together here.
"""

import numpy as np

from deepclust.describing.profiles import Profile, shareable_summary, summary, told_apart
from deepclust.engine.numbering import sizes_of
from deepclust.kinds.text.kind import Text
from deepclust.pipeline import DeepClustering
from deepclust.results.metrics import against_truth, label_free, scored_rows
from deepclust.results.records import BranchRecord, ClusterRecord, FineTuning, LeftOut, Scores, Summary
from deepclust.results.result import Result
from deepclust.rows import MIN_SHARED, flat

N_TYPICAL_TEXTS = 3
UNKNOWN_STRUCTURE = "The saved model does not say whether the data has groups."


def summarise(result: Result) -> Summary:
    """Return the status, the scores and the clusters.

    It quotes no text, and no value that under five rows have.
    """
    model, dataset = result.model, result.dataset
    counts = result.whole_file or result.counts
    found = Summary(
        status=_status(model),
        data=dataset.name,
        n_rows=counts.n_rows,
        n_clusters=int(np.count_nonzero(result.counts.sizes)),
        levels=model.levels_,
        n_outliers=counts.n_outliers,
        cluster_sizes=counts.sizes.tolist(),
        clusters=cluster_records(result, shareable=True),
        structure=model.structure_,
        has_structure=model.structure_ == "separate",
        verdict=result.kind.meanings.get(model.structure_, UNKNOWN_STRUCTURE),
        metrics=scores(result),
        stages=model.plan_,
        cached=model.cached_,
        hardware=model.hardware_,
        columns=result.kind.describe(),
        notes=dataset.remarks,
        left_out=[LeftOut(reason=reason, lines=lines) for reason, lines in dataset.lines_left_out.items()],
    )
    if result.whole_file:
        found["n_rows_fitted"] = result.counts.n_rows
    if result.batch.known is not None:
        found["n_known"] = int(result.batch.is_known.sum())
    if len(model.levels_) > 1:
        found["tree"] = branch_records(result, shareable=True)
    if model.choice_ and model.choice_["reason"]:
        found["n_clusters_choice"] = model.choice_
    encoder = model.stages_.encoder
    if encoder is not None and hasattr(encoder, "kept_") and not model.stages_.guidance:
        found["noise_columns"] = _noise_columns(result, encoder.kept_)
    if not model.stages_.guidance and (
        restated := result.kind.restated_columns(result.data, result.batch.labels)
    ):
        found["restated_columns"] = restated
    if isinstance(result.kind, Text):
        found["text_model"] = {"name": result.kind.model_, "revision": result.kind.revision_}
    if model.changes_ is not None:
        found["changes"] = model.changes_
    if fine_tuning := _fine_tuning(result):
        found["finetune"] = fine_tuning
    return found


def cluster_records(result: Result, *, shareable: bool) -> list[ClusterRecord]:
    """Return a record for each cluster number, with those that are out of use.

    What is `shareable` has no typical text, no row's ID, and no value that fewer than five rows have.
    """
    names = result.model.names_ if shareable else result.names
    keywords = result.model.keywords_ if shareable else result.keywords
    sizes = (result.whole_file or result.counts).sizes
    records = [ClusterRecord(name=name, size=int(size)) for name, size in zip(names, sizes, strict=True)]
    for record, size in zip(records, result.model.earlier_sizes_ or [], strict=False):
        record["earlier_size"] = size
    for cluster, words in enumerate(keywords):
        records[cluster]["keywords"] = words
        if not shareable:
            records[cluster]["typical"] = _typical_texts(result, cluster)

    describe = shareable_summary if shareable else summary
    for cluster, profile in (_shareable_profiles(result) if shareable else result.profiles).items():
        record = records[cluster]
        record["description"] = profile.description
        record["confidence"] = float(np.median(result.batch.confidence[result.members[cluster]]))
        if profile.rule:
            record["rule"] = profile.rule.text
            record["precision"] = profile.rule.precision
            record["recall"] = profile.rule.recall
        if result.totals and (result.counts.sizes[cluster] >= MIN_SHARED or not shareable):
            record["totals"] = {
                name: round(float(shares[cluster]), 4) for name, shares in result.totals.items()
            }
        if result.described:
            is_member = result.batch.labels == cluster
            record["described"] = {each.name: describe(each, is_member) for each in result.described}
    return records


def branch_records(result: Result, *, shareable: bool) -> list[BranchRecord]:
    """Return a record for each cluster of every level. `shareable` is as for `cluster_records`."""
    records = []
    for branch in result.tree:
        is_private = shareable and branch.size < MIN_SHARED
        profile = Profile() if is_private else branch.profile
        description = profile.shareable_description if shareable else profile.description
        share = branch.size / result.counts.n_rows
        records.append(
            BranchRecord(
                level=branch.level,
                cluster=branch.cluster,
                parent=branch.parent,
                share=share,
                name=branch.name,
                is_named=branch.is_named,
                description=description,
            )
        )
    return records


def _typical_texts(result: Result, cluster: int) -> list[str]:
    if cluster not in result.typical:
        return []
    rows = result.kind.details(result.data.rows, result.typical[cluster])
    return list(dict.fromkeys(row["text"] for row in rows if "text" in row))[:N_TYPICAL_TEXTS]


def _shareable_profiles(result: Result) -> dict[int, Profile]:
    """Return the profiles without what could point to a row. A cluster of under five rows has none."""
    sizes = result.counts.sizes
    profiles = {n: each if sizes[n] >= MIN_SHARED else Profile() for n, each in result.profiles.items()}
    texts = told_apart({cluster: each.shareable_description for cluster, each in profiles.items()}, {})
    return {
        cluster: Profile(texts[cluster], each.rule if each.rule and each.rule.is_shareable else None)
        for cluster, each in profiles.items()
    }


def _status(model: DeepClustering) -> str:
    """Return "ok", or how many clusters got none of the training rows."""
    numbering = model.stages_.numbering
    n_empty = int((sizes_of(model.labels_, numbering.count)[numbering.in_use] == 0).sum())
    return f"{n_empty} of {model.n_clusters_} clusters ended empty" if n_empty else "ok"


def scores(result: Result) -> Scores:
    """Return the scores against any true labels, and those that need none."""
    batch = result.batch
    found = against_truth(result.truth, batch.labels, batch.probabilities)
    rows = scored_rows(batch.labels)
    return found | label_free(result.spaces(rows) if len(rows) else {"input": rows}, batch.labels[rows])


def _noise_columns(result: Result, kept: np.ndarray) -> list[str]:
    """Return the columns that vary, and of which the encoder kept no feature."""
    prepared = flat(result.batch.prepared)
    names = np.array(result.kind.feature_names(prepared.shape[1]), dtype=object)
    used = set(names[kept])
    varying = names[np.ptp(prepared, axis=0) > 0]
    return list(dict.fromkeys(name for name in varying if name not in used))


def _fine_tuning(result: Result) -> FineTuning | None:
    stages, batch = result.model.stages_, result.batch
    if stages.finetune is None or stages.guidance or batch.initial_probabilities is None:
        return None
    final = stages.finetune.assignments(batch.codes, result.model.device)
    initial = batch.initial_probabilities
    if stages.clusterer is None and np.array_equal(stages.level.of_leaves, stages.parents):
        # The centres are then the clusters, and have their numbers.
        initial, final = (stages.numbering.shares(each, batch.codes) for each in (initial, final))
    return FineTuning(
        stop_reason=stages.finetune.stop_reason_,
        steps=stages.finetune.steps_,
        centres_restarted=stages.finetune.revived_,
        before=_snapshot(result, initial),
        after=_snapshot(result, final),
    )


def _snapshot(result: Result, assignments: np.ndarray) -> Scores:
    labels = assignments.argmax(axis=1)
    found: Scores = against_truth(result.truth, labels, assignments)
    rows = scored_rows(labels)
    found |= label_free({"input": result.batch.prepared[rows]}, labels[rows])
    return found | {"cluster_sizes": np.bincount(labels, minlength=assignments.shape[1]).tolist()}

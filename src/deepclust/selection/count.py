"""Choosing the number of clusters, without labels. The method and its thresholds are ours."""

from typing import Literal, TypedDict

import numpy as np

from deepclust.geometry.partitions import adjusted_rand_indices
from deepclust.progress import track
from deepclust.rows import distinct
from deepclust.selection.candidates import CandidatePartitions
from deepclust.selection.structure import without_copies
from deepclust.selection.valleys import merge_by_density

COUNTS = (*range(2, 13), 14, 17, 20, 24, 29, 35, 42, 50)
"""The counts that are always tried. Others are, where Ward's tree has an elbow or valleys part so many."""
TOPIC_COUNTS = (60, 72, 86, 104, 125, 150)
"""Texts often have more."""
MAX_SLICES = 8
"""Where a table is one cloud, no count is right, and a few segments are of more use than many."""
MAX_ROWS, MAX_TABLE_ROWS = 3_000, 1_000
ROWS_PER_CLUSTER = 6
VOTE_POWER, TABLE_VOTE_POWER = 8, 2
"""A partition's vote is its score to this power. A table has many more voters, so its power is lower."""
VALLEYS_SCORE, CLOSE_AGREEMENT, CLOSE_SCORE = 0.95, 0.92, 0.72
"""As shares of the best: the score at which the valleys' count wins, and at which a runner-up is close."""
MANY_GROUPS = 5
BULK_SHARE, MIN_FAINT_SHARE = 0.85, 0.1


class Choice(TypedDict):
    """How the number of clusters was chosen.

    Attributes
    ----------
    runners_up, close
        The next best numbers, and whether one of them did nearly as well.
    reason
        Whether "valleys" part that many groups, or it won by "agreement" with the other partitions.
        It is None, and the curves are empty, where a saved model does not say.
    k, clearness, agreement
        The numbers that were tried, and for each the best silhouette score and the best agreement.
    """

    choice: int
    runner_up: int | None
    runners_up: list[int]
    close: bool
    reason: Literal["valleys", "agreement"] | None
    k: list[int]
    clearness: list[float]
    agreement: list[float]


def choose_n_clusters(candidates: CandidatePartitions, fewest: int, most: int | None, seed: int) -> Choice:
    """Return the number of clusters, between `fewest` and `most`.

    Where valleys give a plain answer, that is the choice. Otherwise each partition votes by its silhouette
    score, and the one with the highest mean ARI against the voters wins. That hedges between the likely
    answers.
    """
    candidates = candidates.subsample(MAX_ROWS, seed)[1]
    is_table = candidates.space.are_columns
    scored = candidates.subsample(MAX_TABLE_ROWS, seed)[1] if is_table else candidates
    by_valleys = _count_by_valleys(candidates)
    if most is None and is_table and candidates.structure.verdict == "none":
        most = max(MAX_SLICES, fewest)
    most = min(most or max(len(candidates.codes) // 4, 2), len(distinct(candidates.codes)))
    counts = _counts_to_try(scored, min(fewest, most), most, by_valleys)

    voters = [(k, labels) for k in track(counts) for labels in scored.partitions(k)]
    n_groups = candidates.groups.max() + 1
    if n_groups in counts:
        voters.append((n_groups, scored.groups))
    sizes = np.array([k for k, _ in voters])
    partitions = [labels for _, labels in voters]
    scores = scored.silhouette_scores(partitions)
    votes = (scores / scores.max()) ** (TABLE_VOTE_POWER if is_table else VOTE_POWER)
    support = adjusted_rand_indices(partitions) @ votes / votes.sum()
    score_of = {k: float(scores[sizes == k].max()) for k in counts}
    agreement_of = {k: float(support[sizes == k].max()) for k in counts}
    ranked = sorted(counts, key=lambda k: -agreement_of[k])

    valleys_score_well = n_groups in counts and scores[-1] >= VALLEYS_SCORE * scores.max()
    valleys_win = by_valleys in counts and (candidates.is_low_dimensional or valleys_score_well)
    choice = by_valleys if valleys_win else ranked[0]
    runners_up = [k for k in ranked if k != choice][:3]
    has_rival = any(
        agreement_of[k] >= CLOSE_AGREEMENT * agreement_of[choice]
        and score_of[k] >= CLOSE_SCORE * score_of[choice]
        for k in runners_up
    )
    # Among many groups, one more always agrees well.
    is_settled = valleys_win and candidates.deep_groups.max() + 1 == choice >= MANY_GROUPS
    return Choice(
        choice=choice,
        runner_up=runners_up[0] if runners_up else None,
        runners_up=runners_up,
        close=has_rival and not is_settled,
        reason="valleys" if valleys_win else "agreement",
        k=counts,
        clearness=list(score_of.values()),
        agreement=list(agreement_of.values()),
    )


def _counts_to_try(candidates: CandidatePartitions, fewest: int, most: int, by_valleys: int) -> list[int]:
    supported = len(candidates.codes) // ROWS_PER_CLUSTER
    tried = {*COUNTS, fewest, by_valleys, *candidates.tree.elbows(fewest, min(most, supported), 3)}
    if candidates.space.metric == "cosine":
        tried.update(TOPIC_COUNTS)
    if fewest > 2:  # The user gave a range.
        tried.update(np.linspace(fewest, most, 8).round().astype(int).tolist())
    finest = max(supported, 3, 2 * fewest)
    counts = sorted(k for k in tried if fewest <= k <= most and (k <= finest or k == by_valleys))
    if candidates.is_low_dimensional and fewest <= by_valleys <= most:  # Only runners-up are wanted.
        return sorted({*counts[:2], *range(max(by_valleys - 2, fewest), min(by_valleys + 2, most) + 1)})
    return counts


def _count_by_valleys(candidates: CandidatePartitions) -> int:
    """Return how many groups valleys part. In few dimensions, fainter gaps count if the bulk has no other."""
    sizes = np.bincount(candidates.groups)
    if candidates.is_low_dimensional and sizes.max() > BULK_SHARE * sizes.sum():
        faint = np.bincount(merge_by_density(without_copies(candidates.scalings[0]), 6, 3))
        if len(faint) > 1 and faint.min() > MIN_FAINT_SHARE * faint.sum():
            return len(faint)
    return len(sizes)

"""Choosing the number of clusters, without labels. The method and its thresholds are ours."""

from typing import Literal, TypedDict

import numpy as np

from deepclust.geometry.partitions import adjusted_rand_indices, renumbered
from deepclust.geometry.spaces import Space
from deepclust.rows import distinct, flat
from deepclust.selection.candidates import CandidatePartitions
from deepclust.selection.ensembles.base import ROWS_PER_CLUSTER, Ensemble, Votes
from deepclust.selection.valleys import NEIGHBOURS, neck_widths

MAX_SLICES = 8
"""Where a table is one cloud, no count is right, and a few segments are of more use than many."""
RANGE_STEPS = 8
VALLEYS_SCORE, CLOSE_AGREEMENT, CLOSE_SCORE = 0.95, 0.92, 0.72
"""As shares of the best: the score at which the valleys' count wins, and at which a runner-up is close."""
THIN_NECK, MUCH_FINER, PEAK_SCORE = 0.5, 1.5, 0.9
SHARED_CUTS = 0.8
MANY_GROUPS = 5
N_RUNNERS_UP = 3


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
        The numbers that were tried, and for each the best score and the best agreement.
    """

    choice: int
    runner_up: int | None
    runners_up: list[int]
    close: bool
    reason: Literal["valleys", "agreement"] | None
    k: list[int]
    clearness: list[float]
    agreement: list[float]


def choose_n_clusters(candidates: CandidatePartitions, fewest: int, most: int | None) -> Choice:
    """Return the number of clusters, between `fewest` and `most`.

    Each of the ensemble's partitions votes by how distinct it is, and the one with the highest mean ARI
    against the voters wins. That hedges between the likely answers. Where valleys give a plain answer, that
    is the choice instead.
    """
    ensemble = candidates.ensemble
    if most is None and candidates.space.are_columns and candidates.structure.verdict == "none":
        most = max(MAX_SLICES, fewest)
    codes = candidates.codes[ensemble.voters]
    most = min(most or max(len(codes) // 4, 2), len(distinct(codes)))
    fewest = min(fewest, most)
    groups = candidates.groups(ensemble.voters)
    n_groups = int(groups.max()) + 1
    has_valleys = fewest <= n_groups <= most
    counts = _counts_to_try(ensemble, fewest, most)

    votes = ensemble.votes(counts, groups if has_valleys else None)
    support = votes.support()
    tried = np.unique(votes.counts).tolist()
    score_of = {k: float(votes.scores[votes.counts == k].max()) for k in tried}
    agreement_of = {k: float(support[votes.counts == k].max()) for k in tried}
    ranked = sorted(tried, key=lambda k: -agreement_of[k])

    by_valleys = _count_by_valleys(candidates, votes, ranked[0]) if has_valleys else None
    choice = by_valleys or ranked[0]
    if 1 < n_groups < fewest and candidates.structure.verdict == "separate":  # More would only slice them.
        choice = fewest
    runners_up = [k for k in ranked if k != choice][:N_RUNNERS_UP]
    has_rival = any(
        agreement_of[k] >= CLOSE_AGREEMENT * agreement_of[choice]
        and score_of[k] >= CLOSE_SCORE * score_of[choice]
        for k in runners_up
    )
    # Among many groups, one more always agrees well.
    is_settled = by_valleys is not None and candidates.structure.count == choice >= MANY_GROUPS
    return Choice(
        choice=choice,
        runner_up=runners_up[0] if runners_up else None,
        runners_up=runners_up,
        close=has_rival and not is_settled,
        reason="valleys" if by_valleys else "agreement",
        k=tried,
        clearness=list(score_of.values()),
        agreement=list(agreement_of.values()),
    )


def _count_by_valleys(candidates: CandidatePartitions, votes: Votes, by_vote: int) -> int | None:
    """Return the number of groups, if valleys settle it. The last vote is the partition that they give.

    In many dimensions they do if that partition is about as distinct as any, unless it has two groups and
    the methods agree on further cuts. In few they always do, and a more distinct partition may show further
    groups, whose valleys were too faint to be found alone.
    """
    n_groups = int(votes.counts[-1])
    if not candidates.is_low_dimensional:
        is_distinct = votes.scores[-1] >= VALLEYS_SCORE * votes.scores.max()
        is_first_cut = n_groups == 2 and by_vote > 2 and _agree_on_more(votes, by_vote)
        return n_groups if is_distinct and not is_first_cut else None
    most_distinct = renumbered(votes.partitions[votes.scores.argmax()])
    points = flat(candidates.codes[candidates.ensemble.voters])
    count = int(most_distinct.max()) + 1
    finer_scores = votes.scores[votes.counts >= MUCH_FINER * count]
    is_peak = (
        finer_scores < PEAK_SCORE * votes.scores.max()
    ).all()  # A curve is cut as well into any number.
    return count if count > n_groups and is_peak and _has_thin_necks(points, most_distinct) else n_groups


def _agree_on_more(votes: Votes, count: int) -> bool:
    """Say whether the partitions of a finer count are clearly more like one of themselves than like the last.

    A round group is cut differently by each method, and then its own outline is all that they share.
    """
    finer = [labels for labels, asked in zip(votes.partitions, votes.counts, strict=True) if asked == count]
    if len(finer) == 1:
        return False
    agreement = adjusted_rand_indices([*finer, votes.partitions[-1]], finer)
    with_others = (agreement[:-1].sum(axis=1) - 1) / (len(finer) - 1)
    return bool(agreement[-1].mean() < SHARED_CUTS * with_others.max())


def _counts_to_try(ensemble: Ensemble, fewest: int, most: int) -> list[int]:
    supported = len(ensemble.voters) // ROWS_PER_CLUSTER
    tried = {fewest, *ensemble.usual_counts, *ensemble.likely_counts(fewest, min(most, supported))}
    if fewest > 2:  # The user gave a range.
        steps = np.linspace(fewest, most, RANGE_STEPS).round().astype(int).tolist()
        tried.update(count for count in steps if count <= max(supported, 2 * fewest))
    return sorted(count for count in tried if fewest <= count <= most)


def _has_thin_necks(points: np.ndarray, labels: np.ndarray) -> bool:
    """Say whether few links run between most clusters that touch. Slices of a curve or a cloud have many."""
    necks = neck_widths(points, labels, Space(points).nearest_rows(NEIGHBOURS + 1))
    between = necks[np.triu(necks, 1) > 0]
    return not len(between) or bool(np.median(between) < THIN_NECK)

"""Choosing the number of clusters, without labels."""

from typing import Any

import numpy as np

from deepclust.judging.partitions import agreements
from deepclust.judging.structure import without_copies
from deepclust.judging.survey import Survey
from deepclust.judging.valleys import across_gaps
from deepclust.progress import track
from deepclust.rows import distinct

LADDER = (*range(2, 13), 14, 17, 20, 24, 29, 35, 42, 50)
"""The counts that are always tried. Others are, where Ward's tree has an elbow or valleys part so many."""
TOPICS = (60, 72, 86, 104, 125, 150)
"""Texts often have more."""
MOST_SLICES = 8
"""Where a table is one cloud, no count is right, and a few segments are of more use than many."""


def choose_n_clusters(survey: Survey, fewest: int, most: int | None, seed: int) -> dict[str, Any]:
    """Return the "choice", the "runners_up", whether it was "close", the "reason", and the curves weighed.

    Where valleys give a plain answer, that is the choice. Otherwise each partition has a vote as large as it
    is clear, and the one that agrees most with the voters wins. That hedges between the likely answers.
    """
    survey = survey.part(3_000, seed)[1]
    part, by_valleys = survey.part(1_000, seed)[1] if survey.columns else survey, _valleys(survey)
    if most is None and survey.columns and survey.structure.verdict == "none":
        most = max(MOST_SLICES, fewest)
    most = min(most or max(len(survey.codes) // 4, 2), len(distinct(survey.codes)))
    counts = _counts(part, min(fewest, most), most, by_valleys)

    pool = [(k, labels) for k in track(counts) for labels in part.partitions(k)]
    if parted := survey.groups.max() + 1 in counts:
        pool.append((survey.groups.max() + 1, part.groups))
    sizes, partitions = np.array([k for k, _ in pool]), [labels for _, labels in pool]
    clearness = part.clearness(partitions)
    votes = (clearness / clearness.max()) ** (2 if survey.columns else 8)  # A table has many more voters.
    support = agreements(partitions) @ votes / votes.sum()
    clear, agreed = ({k: float(each[sizes == k].max()) for k in counts} for each in (clearness, support))
    ranked = sorted(counts, key=lambda k: -agreed[k])

    plain = by_valleys in counts and (survey.narrow or (parted and clearness[-1] >= 0.95 * clearness.max()))
    choice = by_valleys if plain else ranked[0]
    others = [k for k in ranked if k != choice][:3]
    rivals = [k for k in others if agreed[k] >= 0.92 * agreed[choice] and clear[k] >= 0.72 * clear[choice]]
    settled = plain and survey.deep.max() + 1 == choice > 4  # Among many groups, one more always agrees well.
    return {
        "choice": choice,
        "runner_up": others[0] if others else None,
        "runners_up": others,
        "close": bool(rivals) and not settled,
        "reason": "valleys" if plain else "agreement",
        "k": counts,
        "clearness": list(clear.values()),
        "agreement": list(agreed.values()),
    }


def _counts(part: Survey, fewest: int, most: int, by_valleys: int) -> list[int]:
    """Return the numbers of clusters to try."""
    finest = max(len(part.codes) // 6, 3, 2 * fewest)
    tried = {
        *LADDER,
        *TOPICS * part.by_angle,
        fewest,
        by_valleys,
        *part.tree.elbows(fewest, min(most, len(part.codes) // 6), 3),
    }
    tried |= {*np.linspace(fewest, most, 8).round().astype(int).tolist()} if fewest > 2 else set()
    counts = sorted(k for k in tried if fewest <= k <= most and (k <= finest or k == by_valleys))
    if part.narrow and fewest <= by_valleys <= most:  # That settles it, and only runners-up are wanted.
        return sorted({*counts[:2], *range(max(by_valleys - 2, fewest), min(by_valleys + 2, most) + 1)})
    return counts


def _valleys(survey: Survey) -> int:
    """Return how many groups valleys part. In few dimensions, fainter gaps count if the bulk has no other."""
    sizes = np.bincount(survey.groups)
    if survey.narrow and sizes.max() > 0.85 * sizes.sum():
        faint = np.bincount(across_gaps(without_copies(survey.views[0]), 6, 3))
        return len(faint) if len(faint) > 1 and faint.min() > 0.1 * faint.sum() else len(sizes)
    return len(sizes)

"""Answers that have an order, as the points 1, 2, 3 and so on of their scale."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from deepclust.errors import InputError
from deepclust.io.cells import ratings
from deepclust.io.cells.column import Cells
from deepclust.io.cells.parser import ColumnParser
from deepclust.io.cells.words import MISSING, key
from deepclust.rows import MIN_SHARED

MIN_POINTS, MAX_ANSWERS = 3, 40
MIN_READ_SHARE = 0.98
"""A scale must read this share of a column's answers. The rest are slips, and count as blank."""
LISTED = "listed"
"""The name of a scale whose answers were given in their order."""


def _answer(text: str) -> str:
    """Return an answer in one spelling, or "" if it is none."""
    answer = key(text).replace("’", "'").removesuffix(".")
    return "" if answer in MISSING or answer in ratings.NO_ANSWERS else answer


def _answers(cells: Cells) -> pd.DataFrame:
    """Return each distinct answer's first "spelling", and its "count" of rows."""
    counts = cells.column.value_counts().reindex(cells.values, fill_value=0).to_numpy()
    table = pd.DataFrame({"answer": map(_answer, cells.texts), "spelling": cells.texts, "count": counts})
    return table[table["answer"] != ""].groupby("answer").agg({"spelling": "first", "count": "sum"})


@dataclass(frozen=True)
class OrdinalParser(ColumnParser):
    """Reads the answers of one scale.

    Attributes
    ----------
    scale
        Its name, as `ratings.reader` knows it, or "listed".
    scores, points, words
        For each of its steps in order: what the reader scores it, its number, and how it is spelt. A spelling
        that under five rows have is left out.
    """

    scale: str = LISTED
    scores: Sequence[float] = ()
    points: Sequence[float] = ()
    words: Sequence[str] = ()

    @classmethod
    def listed(cls, words: Sequence[object]) -> Self:
        """Return the parser of these answers, from the lowest to the highest."""
        steps = [float(step) for step in range(1, len(words) + 1)]
        if len({key(word) for word in words}) < max(len(words), 2):
            raise InputError(f"An order needs two or more different answers, and {list(words)} has not.")
        return cls(scores=steps, points=steps, words=[str(word).strip() for word in words])

    @classmethod
    def learn(cls, cells: Cells, *, fewest: int = MIN_POINTS) -> Self | None:
        """Return the parser for ordered categories, or for a known scale with enough steps in use."""
        dtype = cells.column.dtype
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered and len(dtype.categories) > 1:
            return cls.listed(dtype.categories.tolist())
        if cells.typed or not fewest <= len(cells.values) <= MAX_ANSWERS:
            return None
        answers = _answers(cells)
        texts = answers.index.tolist()
        counts = answers["count"].to_numpy()
        for scale in ratings.scales_for(texts):
            scores = np.array(list(map(ratings.reader(scale), texts)), float)
            if counts[~np.isnan(scores)].sum() < MIN_READ_SHARE * counts.sum():
                continue
            known = answers.assign(score=scores).dropna()
            if known["score"].nunique() >= fewest and _is_plausible(scale, known.index.tolist()):
                return cls._of(scale, known)
        return None

    @classmethod
    def _of(cls, scale: str, known: pd.DataFrame) -> Self:
        scores = set(known["score"])
        has_two_poles = scale.startswith(ratings.GRADED) and min(scores) <= -1
        if has_two_poles:  # Each answer has a mirror, though nobody chose it.
            scores |= {-score for score in scores if abs(score) >= 1}
        ordered = sorted(map(float, scores))
        common = (
            known[known["count"] >= MIN_SHARED].sort_values("count").set_index("score")["spelling"].to_dict()
        )
        points = ordered if scale == "numbered" else [float(step) for step in range(1, len(ordered) + 1)]
        return cls(
            scale=scale, scores=ordered, points=points, words=[common.get(each, "") for each in ordered]
        )

    def read(self, cells: Cells) -> np.ndarray:
        return cells.by_row([self._point(text) for text in cells.texts]).astype(float)

    def _point(self, text: str) -> float:
        """An answer that training lacked goes between its neighbours. A bare point is taken too."""
        if self.scale == LISTED:
            places = {key(word): point for word, point in zip(self.words, self.points, strict=True)}
            return places.get(key(text), np.nan)
        answer = _answer(text)
        score = ratings.reader(self.scale)(answer)
        if score is not None:
            return float(np.interp(score, self.scores, self.points))
        return float(answer) if answer.isdecimal() and float(answer) in self.points else np.nan

    def check(self, cells: Cells) -> None:
        """Refuse a column in which more than a few answers are not of the scale."""
        answers = _answers(cells)
        unknown = answers[np.isnan([self._point(each) for each in answers["spelling"]])]
        if unknown["count"].sum() > (1 - MIN_READ_SHARE) * answers["count"].sum():
            raise InputError(
                f"Column {cells.name!r} has {unknown['spelling'].iloc[0]!r}, which is not on its scale "
                f"({self.remark})."
            )

    @property
    def answers(self) -> dict[float, str]:
        """How each point is spelt, where that is known."""
        return {point: word for point, word in zip(self.points, self.words, strict=True) if word}

    @property
    def remark(self) -> str:
        return " < ".join(self.answers.values())


def _is_plausible(scale: str, answers: list[str]) -> bool:
    """Say whether answers that each fit a scale also make one together."""
    if scale == "numbered":  # Amounts such as "3 kg" have one word, and a scale's steps have several.
        words = {each.strip("0123456789 ()-–—=:.+").removesuffix("s") for each in answers} - {""}
        numbers = sorted({ratings.numbered(each) or 0 for each in answers})
        is_stepwise = numbers[-1] - numbers[0] < 2 * len(numbers) and len(numbers) == len(answers)
        return len(words) > 1 and is_stepwise
    if scale == "ranges":
        ranges = sorted(ratings.bounds(each) or (0, 0) for each in answers)
        follow = all(low <= high <= following for (low, high), (following, _) in itertools.pairwise(ranges))
        has_gap_after_first = len(ranges) > 1 and ranges[1][0] > 1
        if "none" in answers and has_gap_after_first:  # "None" is zero before "1-2", but not before "18-24".
            return False
        return follow and ranges[-1][0] <= ranges[-1][1] and sum(low < high for low, high in ranges) > 1
    return True

"""A list of edits and answers that can be undone, redone and replayed."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass

from deepclust.io.dataset import Dataset
from deepclust.pipeline import DeepClustering
from deepclust.results.editing import Edit, continue_edits
from deepclust.results.guide import Guide

KEPT_MODELS = 6
"""Each holds a probability for every row and cluster, so the others are worked out again when needed."""


@dataclass(frozen=True)
class Answer:
    """Say which group a row belongs to, or with None, that you cannot tell."""

    row: int
    group: str | None


Step = Edit | Answer


class History:
    """The steps that lead from a model to another. Answers that follow each other go to one `Guide`.

    Parameters
    ----------
    model, dataset
        A model that has its training rows, and those rows.
    steps, position
        Steps from before, and how many of them are done. The rest can be redone.
    """

    def __init__(
        self, model: DeepClustering, dataset: Dataset, steps: Sequence[Step] = (), position: int = 0
    ) -> None:
        self._original = model
        self._dataset = dataset
        self.steps = list(steps)
        self.position = position
        self._models: OrderedDict[int, DeepClustering] = OrderedDict()
        self._guide: tuple[int, int, Guide] | None = None

    @property
    def model(self) -> DeepClustering:
        """The model after the steps that are done."""
        return self._model_at(self.position)

    @property
    def guide(self) -> Guide:
        """The guide that the next answer would go to."""
        return self._guide_at(self.position)

    def add(self, step: Step) -> None:
        """Take a step, in the place of any that could be redone. One that is refused changes nothing."""
        before = self.steps, self.position
        self._forget_after(self.position)
        self.steps = [*self.steps[: self.position], step]
        try:
            self._model_at(self.position + 1)
        except Exception:
            self.steps, self.position = before
            self._forget_after(self.position)
            raise
        self.position += 1

    def undo(self) -> None:
        """Go back a step, if there is one."""
        self.position = max(self.position - 1, 0)

    def redo(self) -> None:
        """Take the step that was last undone, if there is one."""
        self.position = min(self.position + 1, len(self.steps))

    def _forget_after(self, position: int) -> None:
        self._models = OrderedDict((at, model) for at, model in self._models.items() if at <= position)
        if self._guide and self._guide[1] > position:
            self._guide = None

    def _model_at(self, position: int) -> DeepClustering:
        done = max((at for at in self._models if at <= position), default=0)
        model = self._models.get(done, self._original)
        for at in range(done + 1, position + 1):
            step = self.steps[at - 1]
            if not isinstance(step, Answer):
                model = continue_edits(model, [step], self._dataset.rows)
            elif at == position or not isinstance(self.steps[at], Answer):
                model = self._guide_at(at).model
            else:
                continue  # The last of these answers brings them all.
            self._models[at] = model
            if len(self._models) > KEPT_MODELS:
                self._models.popitem(last=False)
        return model

    def _guide_at(self, position: int) -> Guide:
        """Return a guide that has the answers which come last before this position."""
        start = position
        while start and isinstance(self.steps[start - 1], Answer):
            start -= 1
        if self._guide is None or self._guide[0] != start or self._guide[1] > position:
            self._guide = start, start, Guide(self._model_at(start), self._dataset)
        _, done, guide = self._guide
        answers = [step for step in self.steps[done:position] if isinstance(step, Answer)]
        if given := {each.row: each.group for each in answers if each.group is not None}:
            guide.answer(given)
        for each in answers:
            if each.group is None:
                guide.skip(each.row)
        self._guide = start, position, guide
        return guide

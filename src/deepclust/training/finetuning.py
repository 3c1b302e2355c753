"""The fine-tuning loop, for any tuner."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn

from deepclust.nn.centres import revive
from deepclust.nn.losses import reconstruction_loss
from deepclust.training.phase import Phase, Schedule
from deepclust.training.trainer import Context

PART_ROWS = 2_048


def in_parts(function: Callable[[Tensor], Tensor], codes: Tensor) -> Tensor:
    """Apply `function` to a few rows at a time, so that memory stays flat."""
    return torch.cat([function(part) for part in codes.split(PART_ROWS)])


class State(nn.Module):
    """A tuner's own tensors, as attributes."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __init__(self, tensors: Mapping[str, Tensor]) -> None:
        super().__init__()
        for name, tensor in tensors.items():
            setattr(self, name, tensor if isinstance(tensor, nn.Parameter) else nn.Buffer(tensor))


class Batch:
    """One step's `rows`, as the encoder's `augment` made them, at these `positions` in the data set."""

    def __init__(self, phase: "TuningPhase", positions: Tensor) -> None:
        self._phase = phase
        self.positions = positions
        self.rows = self.rows_at(positions)
        self.likelihood = phase.autoencoder.likelihood

    def rows_at(self, positions: Tensor) -> Tensor:
        """Return any rows of the data set, such as the batch's neighbours."""
        return self._phase.autoencoder.augment(self._phase.rows[positions])

    def encode(self, rows: Tensor) -> Tensor:
        """Return the codes of any rows, such as another view of the batch."""
        with self._phase.autocast():
            return self._phase.encoder(rows).float()

    @cached_property
    def codes(self) -> Tensor:
        """The rows' codes."""
        return self.encode(self.rows)

    def posterior(self) -> tuple[Tensor, ...]:
        """Return the means and the log-variances of a variational encoder's codes."""
        with self._phase.autocast():
            return self._phase.encoder.posterior(self.rows)

    @property
    def target(self) -> Tensor:
        """These rows' part of what the last refresh returned."""
        return self._phase.target[self.positions]

    def reconstruction_error(self, codes: Tensor | None = None) -> Tensor:
        """Return the autoencoder's own loss, for the rows' codes or for others in their place."""
        phase = self._phase
        with phase.autocast():
            outputs = phase.decoder(self.codes if codes is None else codes)
        observed = None if phase.observed is None else phase.observed[self.positions]
        return reconstruction_loss(outputs, self.rows, self.likelihood, observed)


class TuningPhase(Phase):
    """Descend a tuner's loss, and stop early once the labels have settled from one refresh to the next."""

    labels: Tensor

    def __init__(
        self,
        tuner: Any,
        autoencoder: Any,
        state: State,
        values: np.ndarray,
        schedule: Schedule,
        context: Context,
        *,
        refresh_interval: int,
    ) -> None:
        super().__init__("finetune", values, schedule, context)
        self.tuner = tuner
        self.autoencoder = autoencoder
        self.refresh_interval = refresh_interval
        self.encoder, self.decoder = autoencoder.networks()
        self.state = state
        self.register_buffer("labels", torch.full((len(values),), -1))
        self.target: Any = None
        self.converged = False
        self.revived = 0

    def on_train_start(self) -> None:
        super().on_train_start()
        self.target = None if self.target is None else self.target.to(self.device)

    def on_train_batch_start(self, *_: Any) -> int | None:
        if self.global_step % self.refresh_interval == 0:
            self.converged = self.refresh()
        self.trainer.should_stop = self.converged
        return -1 if self.converged else None

    def on_train_end(self) -> None:
        if self.tuner.tunes_encoder and not self.converged:
            self.refresh()  # The last steps may have emptied a cluster.

    @torch.no_grad()
    def refresh(self) -> bool:
        """Start any empty cluster again, let the tuner see all codes, and say if the labels have settled."""
        codes = self.over_all_rows(self.encoder)
        logits = partial(in_parts, partial(self.tuner.logits, self.state))
        revived = revive(self.state.centres, codes, logits) if hasattr(self.state, "centres") else 0
        self.target = self.tuner.refresh(self.state, codes)
        self.revived += revived
        before = self.labels
        self.labels = logits(codes).argmax(dim=1)
        return (before != self.labels).float().mean().item() < self.tuner.tolerance and not revived

    def losses(self, batch: Tensor) -> dict[str, Tensor]:
        self._batch = Batch(self, batch)
        losses = self.tuner.loss(self.state, self._batch)
        return losses if isinstance(losses, dict) else {"loss": losses}

    def on_train_batch_end(self, *arguments: Any) -> None:
        with torch.no_grad():
            self.tuner.after_step(self.state, self._batch)
        super().on_train_batch_end(*arguments)

    def get_extra_state(self) -> tuple[Any, int]:
        return self.target, self.revived

    def set_extra_state(self, state: tuple[Any, int]) -> None:
        self.target, self.revived = state

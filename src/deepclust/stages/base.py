"""What a stage declares about itself, which is all that the plan knows of it."""

from dataclasses import dataclass
from typing import ClassVar

from deepclust.rows import SMALL_IMAGE_SIDE
from deepclust.settings import Settings


@dataclass(frozen=True)
class Need:
    """Something that a stage cannot do without, and what to tell the user who lacks it."""

    what: str
    advice: str = ""


SERIES = Need("whole series", "For series in a table, add --series-rows, or --id and --time.")
IMAGES = Need("images")
GRID = Need("images or series")
SMALL_IMAGES = Need(f"images of at most {SMALL_IMAGE_SIDE} pixels a side")

INPUT = Need("the input itself", "Leave out the encoder and the manifold.")
NETWORK = Need("a network to tune", "Choose the mlp, vae, convolutional, temporal or dilated encoder.")
DECODER = Need("a decoder", "Choose an autoencoder, or fine-tuning that does not reconstruct.")
POSTERIOR = Need("codes that have a variance", "Use the vae encoder.")
SERIES_CODE = Need("a code that is a series", "Use the temporal encoder, or another distance.")
COLUMNS = Need("a table's own columns")
DIRECTIONS = Need("codes that are compared by angle")
CENTRES = Need("learned centres", "There are none with no fine-tuning, and they are not on a manifold.")


def forms(shape: tuple[int, ...]) -> list[Need]:
    """Return what prepared rows of this shape can be taken as."""
    if len(shape) == 3:
        is_small = max(shape[1:]) <= SMALL_IMAGE_SIDE
        return [IMAGES, GRID, SMALL_IMAGES] if is_small else [IMAGES, GRID]
    return [SERIES, GRID] if len(shape) == 2 else []


class Stage(Settings):
    """One step of the pipeline.

    Attributes
    ----------
    slot
        The estimator's parameter that it is given as.
    takes
        The form that the prepared rows must have, if any.
    gives
        What it offers the stage after it.
    uses_torch
        Whether it runs a network, and so needs a device.
    """

    slot: ClassVar[str]
    takes: ClassVar[Need | None] = None
    gives: ClassVar[tuple[Need, ...]] = ()
    uses_torch: ClassVar[bool] = False

    def needs(self) -> tuple[Need, ...]:
        """Return what the stage before it must give."""
        return ()


def uses_torch(*stages: object) -> bool:
    """Say whether any of these stages runs a network."""
    return any(isinstance(stage, Stage) and stage.uses_torch for stage in stages)

"""The first stage: from the user's rows to finite, scaled float32 arrays."""

from typing import Literal

from deepclust.rows import Kind
from deepclust.settings import Count, Positive, Settings
from deepclust.stages.prepare.columns import Role
from deepclust.stages.prepare.images import ImagePreparer
from deepclust.stages.prepare.series import Normalise, SeriesPreparer
from deepclust.stages.prepare.tables import TablePreparer

Preparer = TablePreparer | SeriesPreparer | ImagePreparer


class Prepare(Settings):
    """How input is typed and scaled.

    Parameters
    ----------
    scale : for tables and images. "columns" standardises each column; "shared" maps all values to 0-1
        together; "auto" chooses between those two; "rms" makes the mean square 1, as DEC does; "none"
        leaves numbers as they are. Images take "auto" and "columns" as "shared".
    gain : multiplies scaled tables and images.
    roles : for tables, the role of each column whose inferred role is wrong.
    normalise : for series. "series" gives each one mean 0 and deviation 1, which erases differences of
        level; "channel" does that to each channel over the whole set, which keeps them.
    max_length : longer series are averaged down to this many steps.
    """

    scale: Literal["auto", "columns", "shared", "rms", "none"] = "auto"
    gain: Positive = 1.0
    roles: dict[str, Role] | None = None
    normalise: Normalise = "series"
    max_length: Count | None = 512

    def for_kind(self, kind: Kind) -> Preparer:
        """Return an unfitted preparer for that kind of data."""
        if kind == "series":
            return SeriesPreparer(normalise=self.normalise, max_length=self.max_length)
        if kind == "images":
            return ImagePreparer(scale=self.scale, gain=self.gain)
        return TablePreparer(scale=self.scale, gain=self.gain, roles=self.roles)

"""A kind of data is a reader, a preparer and a describer."""

from deepclust.kinds.describer import Describer
from deepclust.kinds.preparer import Preparer
from deepclust.kinds.reader import Reader
from deepclust.settings import Settings


class Kind(Reader, Preparer, Describer, Settings):
    """A kind of data. A subclass supplies `transform`, and whichever of the rest it can do better."""

"""Convolutional autoencoders."""

from collections.abc import Sequence

from torch import Tensor, nn

from deepclust.errors import InputError
from deepclust.nn.convolutional import convolutional_pair
from deepclust.nn.views import rotated_and_shifted
from deepclust.settings import Count, NonNegative, Share
from deepclust.stages.base import DECODER, GRID, IMAGES, NETWORK
from deepclust.stages.encoders.autoencoder import Autoencoder, Shape


class Convolutional(Autoencoder):
    """Convolutions at stride 2 and a linear code, mirrored by the decoder (Guo et al. 2018).

    Parameters
    ----------
    filters, kernels
        Each layer's number of filters, and their side.
    code_size
        The length of a code.
    """

    filters: Sequence[Count] = (32, 64, 128)
    kernels: Sequence[Count] = (5, 5, 3)
    code_size: Count = 10

    takes = GRID
    gives = (NETWORK, DECODER)
    mixed_precision = True

    def build(self, shape: Shape) -> tuple[nn.Module, nn.Module]:
        if len(self.filters) != len(self.kernels):
            raise InputError(
                f"There are {len(self.filters)} layers of filters, but {len(self.kernels)} kernels."
            )
        return convolutional_pair(shape, self.filters, self.kernels, self.code_size)


class Warped(Convolutional):
    """DEC-DA's encoder, which sees each image turned and moved anew at every step of both phases.

    Parameters
    ----------
    degrees, shift
        The largest turn, and the largest move as a share of the side.
    """

    degrees: NonNegative = 10.0
    shift: Share = 0.1

    takes = IMAGES
    batch_size = 64
    learning_rate = 3e-3
    steps = 8_000

    def augment(self, rows: Tensor) -> Tensor:
        return rotated_and_shifted(rows, self.degrees, self.shift)

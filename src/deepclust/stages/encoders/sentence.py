"""A text model's vectors, under a layer that fine-tuning can train."""

import numpy as np
import torch
from sklearn.utils.extmath import randomized_svd
from torch import nn

from deepclust.rows import flat, sample
from deepclust.settings import Count
from deepclust.stages.base import DECODER, NETWORK
from deepclust.stages.encoders.autoencoder import Autoencoder, Shape
from deepclust.training.phase import Curve
from deepclust.training.trainer import Context


class Sentence(Autoencoder):
    """The vectors of a frozen sentence-transformers model (Reimers and Gurevych 2019), and one linear layer.

    The layer starts as their principal components, which is the best linear autoencoder. So there is no
    pretraining, unless `epochs` or `steps` asks for it.

    Parameters
    ----------
    name
        The model's name or folder. By default, what `Prepare` has or the texts' language calls for.
    code_size
        The length of a code.
    """

    name: str | None = None
    code_size: Count = 64

    gives = (NETWORK, DECODER)

    def preparation(self) -> dict[str, object]:
        return {"text_model": self.name} if self.name else {}

    def build(self, shape: Shape) -> tuple[nn.Module, nn.Module]:
        size = int(np.prod(shape))
        encoder = nn.Sequential(nn.Flatten(), nn.Linear(size, self.code_size))
        return encoder, nn.Sequential(nn.Linear(self.code_size, size), nn.Unflatten(1, shape))

    def pretrain(
        self, encoder: nn.Module, decoder: nn.Module, values: np.ndarray, context: Context
    ) -> dict[str, Curve]:
        rows = flat(values[sample(len(values), 20_000, context.seed)])
        mean = rows.mean(axis=0)
        axes = np.zeros((self.code_size, rows.shape[1]), np.float32)
        found = randomized_svd(rows - mean, min(self.code_size, *rows.shape), random_state=context.seed)[2]
        axes[: len(found)] = found
        encoder.load_state_dict({"1.weight": torch.tensor(axes), "1.bias": torch.tensor(-axes @ mean)})
        decoder.load_state_dict({"0.weight": torch.tensor(axes.T), "0.bias": torch.tensor(mean)})
        return super().pretrain(encoder, decoder, values, context) if self.epochs or self.steps else {}

"""Fine-tuners: training the encoder further, towards clusters. Subclass `Tuner` for a loss of your own."""

from deepclust.stages.finetune.base import Tuner
from deepclust.stages.finetune.dec import DTCTuner, FineTune, IDECTuner

__all__ = ["DTCTuner", "FineTune", "IDECTuner", "Tuner"]

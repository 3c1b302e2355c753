"""Fine-tuners: training the encoder further, towards clusters. Subclass `Tuner` for a loss of your own."""

from deepclust.stages.finetune.base import Tuner
from deepclust.stages.finetune.dcn import DCNTuner
from deepclust.stages.finetune.dec import DECDATuner, DTCTuner, FineTune, IDECTuner
from deepclust.stages.finetune.heads import Heads
from deepclust.stages.finetune.scan import SCANTuner
from deepclust.stages.finetune.turtle import TURTLETuner
from deepclust.stages.finetune.vade import VaDETuner

__all__ = [
    "DCNTuner",
    "DECDATuner",
    "DTCTuner",
    "FineTune",
    "Heads",
    "IDECTuner",
    "SCANTuner",
    "TURTLETuner",
    "Tuner",
    "VaDETuner",
]

"""Refiners: the last stage, which learns the clusters found and labels the rows anew."""

from deepclust.stages.refine.base import Refiner
from deepclust.stages.refine.self_training import SelfTrain

__all__ = ["Refiner", "SelfTrain"]

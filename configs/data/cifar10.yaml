# @package _global_
# 60,000 colour photos of 32 x 32 pixels (Krizhevsky, Nair and Hinton).
data:
  _target_: deepclust.experiments.benchmarks.load_benchmark
  name: cifar10
  split: all

# @package _global_
# 1,797 digits of 8 x 8 pixels. They ship with scikit-learn.
data:
  _target_: deepclust.experiments.benchmarks.load_benchmark
  name: digits
  split: all

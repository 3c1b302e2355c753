# @package _global_
# 9,298 digits of 16 x 16 pixels (Hull).
data:
  _target_: deepclust.experiments.benchmarks.load_benchmark
  name: usps
  split: all

# @package _global_
# 70,000 digits of 28 x 28 pixels (LeCun, Cortes and Burges).
data:
  _target_: deepclust.experiments.benchmarks.load_benchmark
  name: mnist
  split: all

# @package _global_
# MNIST's 10,000 test images.
data:
  _target_: deepclust.experiments.benchmarks.load_benchmark
  name: mnist_test
  split: all

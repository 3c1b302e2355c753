# @package _global_
# The 13,000 colour photos of 96 x 96 pixels that have a class (Coates, Lee and Ng).
data:
  _target_: deepclust.experiments.benchmarks.load_benchmark
  name: stl10
  split: all

# @package _global_
# 10,299 windows of phone motion as 561 features, which come scaled (UCI 240).
data:
  _target_: deepclust.experiments.benchmarks.load_benchmark
  name: har
  split: all
prepare:
  scale: none

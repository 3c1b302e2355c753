# @package _global_
# 70,000 garments of 28 x 28 pixels (Xiao, Rasul and Vollgraf).
data:
  _target_: deepclust.experiments.benchmarks.load_benchmark
  name: fashion_mnist
  split: all

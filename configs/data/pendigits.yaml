# @package _global_
# 10,992 pen traces as 16 coordinates from 0 to 100 (Alpaydin and Alimoglu).
data:
  _target_: deepclust.experiments.benchmarks.load_benchmark
  name: pendigits
  split: all
prepare:
  scale: shared

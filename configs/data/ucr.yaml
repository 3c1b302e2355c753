# @package _global_
# Any set of the UCR or UEA archive of time series, by name.
defaults:
  - override /encoder: temporal
data:
  _target_: deepclust.experiments.ucr.load_ucr
  name: Trace
  split: all

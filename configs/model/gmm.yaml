# @package _global_
# A Gaussian mixture on the prepared input.
defaults:
  - override /encoder: none
  - override /clusterer: gmm

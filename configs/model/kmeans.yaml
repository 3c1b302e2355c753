# @package _global_
# k-means on the prepared input.
defaults:
  - override /encoder: none
  - override /clusterer: kmeans

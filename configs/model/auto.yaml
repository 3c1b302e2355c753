# @package _global_
# Every stage from the recipe for the kind of data.
defaults:
  - override /encoder: auto
  - override /manifold: auto
  - override /clusterer: auto
  - override /refine: auto
max_levels: 4
sample_size: auto

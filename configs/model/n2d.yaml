# @package _global_
# N2D (McConville et al. 2020) on a short schedule.
defaults:
  - override /manifold: umap
  - override /clusterer: gmm

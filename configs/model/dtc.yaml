# @package _global_
# Deep Temporal Clustering (Madiraju et al. 2018).
defaults:
  - override /encoder: temporal
  - override /finetune: dtc

# @package _global_
# TURTLE (Gadetsky et al. 2024) on auto's frozen features: for photos, a pretrained backbone's.
defaults:
  - override /encoder: auto
  - override /finetune: turtle

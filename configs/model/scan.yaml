# @package _global_
# SCAN (Van Gansbeke et al. 2020) on auto's frozen features: for photos, a pretrained backbone's.
defaults:
  - override /encoder: auto
  - override /finetune: scan

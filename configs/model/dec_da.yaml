# @package _global_
# DEC-DA (Guo et al. 2018) on a short schedule.
defaults:
  - override /encoder: warped
  - override /finetune: dec_da

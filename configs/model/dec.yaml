# @package _global_
# DEC (Xie et al. 2016) on a short schedule.
defaults:
  - override /finetune: dec

# @package _global_
# DCN (Yang et al. 2017) on a short schedule.
defaults:
  - override /finetune: dcn

# @package _global_
# VaDE (Jiang et al. 2017) on a short schedule.
defaults:
  - override /encoder: plain_vae
  - override /finetune: vade

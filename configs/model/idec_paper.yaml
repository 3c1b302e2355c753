# @package _global_
# IDEC as published. It takes hours on a CPU.
defaults:
  - override /encoder: mlp_dec_paper
  - override /finetune: idec_paper
outlier_share: 0.0
prepare:
  scale: rms
trainer:
  precision: 32
refresh_intervals:
  usps: 30

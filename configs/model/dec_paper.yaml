# @package _global_
# DEC as published. It takes hours on a CPU.
defaults:
  - override /encoder: mlp_dec_paper
  - override /finetune: dec_paper
outlier_share: 0.0
prepare:
  scale: rms
trainer:
  precision: 32

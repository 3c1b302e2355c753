# @package _global_
# VaDE as published for MNIST. It needs values from 0 to 1, and takes hours on a CPU.
defaults:
  - override /encoder: plain_vae_paper
  - override /finetune: vade_paper
outlier_share: 0.0
trainer:
  max_epochs: 300
  precision: 32
prepare:
  scale: shared

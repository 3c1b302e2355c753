# @package _global_
# ConvDEC-DA as published. It takes hours on a CPU.
defaults:
  - override /encoder: warped_paper
  - override /finetune: dec_da_paper
outlier_share: 0.0
trainer:
  precision: 32

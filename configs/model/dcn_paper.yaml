# @package _global_
# DCN with its paper's network, weight and epochs for MNIST.
defaults:
  - override /encoder: mlp_dcn_paper
  - override /finetune: dcn_paper
outlier_share: 0.0
trainer:
  precision: 32

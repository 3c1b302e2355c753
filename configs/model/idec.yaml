# @package _global_
# IDEC (Guo et al. 2017): DEC that keeps reconstructing while it fine-tunes.
defaults:
  - override /finetune: idec

# @package _global_
# N2D as published. It takes hours on a CPU.
defaults:
  - override /encoder: mlp_n2d_paper
  - override /manifold: umap_paper
  - override /clusterer: gmm_paper
outlier_share: 0.0
prepare:
  gain: ${oc.select:gains.${oc.select:data.name,other},1.0}
gains:
  usps: 2.0
trainer:
  precision: 32

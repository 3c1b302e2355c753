# A small CNN learns the clusters under random warps, then labels every row.
_target_: deepclust.stages.refine.SelfTrain
steps: null
batch_size: 128
learning_rate: 0.008
agreement: 0.9
strength: 1.0

# SCAN: linear heads on frozen codes, which give a row and its neighbours the same cluster.
_target_: deepclust.stages.finetune.SCANTuner
optimiser: adam
learning_rate: 1.0
decay: one_cycle
batch_size: 512
max_steps: 500
refresh_interval: null
tolerance: 0.0
heads: 16
entropy_weight: 2.0
n_neighbors: 20

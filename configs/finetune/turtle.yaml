# TURTLE: the labels that a linear classifier on frozen codes learns most easily.
_target_: deepclust.stages.finetune.TURTLETuner
optimiser: adam
learning_rate: 0.1
decay: none
batch_size: 1024
max_steps: 400
refresh_interval: null
tolerance: 0.0
heads: 8
entropy_weight: 10.0
inner_steps: 5
inner_rate: 30.0

# Two augmented views of each row, and InfoNCE. It has no decoder.
_target_: deepclust.stages.encoders.Contrastive
epochs: null
steps: null
batch_size: 256
learning_rate: 0.002
optimiser: adam
decay: one_cycle
likelihood: gaussian
noise: 0.0
code_size: 32
temperature: 0.5
strength: 1.0

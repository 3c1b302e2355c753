# Strided convolutions and their mirror, for images or series.
_target_: deepclust.stages.encoders.Convolutional
epochs: null
steps: null
batch_size: 256
learning_rate: 0.002
optimiser: adam
decay: one_cycle
likelihood: gaussian
noise: 0.0
filters: [32, 64, 128]
kernels: [5, 5, 3]
code_size: 10

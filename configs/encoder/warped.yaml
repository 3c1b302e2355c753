# DEC-DA's convolutional autoencoder, on images that are turned and moved.
_target_: deepclust.stages.encoders.Warped
epochs: null
steps: 8000
batch_size: 64
learning_rate: 0.003
optimiser: adam
decay: one_cycle
likelihood: gaussian
noise: 0.0
filters: [32, 64, 128]
kernels: [5, 5, 3]
code_size: 10
degrees: 10.0
shift: 0.1

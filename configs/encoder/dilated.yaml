# Dilated convolutions for series, after TS2Vec. The code is pooled over time, and there is no decoder.
_target_: deepclust.stages.encoders.Dilated
epochs: null
steps: 200
batch_size: 8
learning_rate: 0.001
optimiser: adamw
decay: none
likelihood: gaussian
noise: 0.0
blocks: 6
width: 32
outputs: 128
max_crop: 192
masked: 0.5
code_size: 32
whitening: 0.25

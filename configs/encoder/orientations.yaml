# Fixed gradient features for small grey images.
_target_: deepclust.stages.encoders.Orientations
code_size: 100
whitening: 0.4

_target_: deepclust.stages.prepare.Prepare
scale: auto
gain: 1.0
roles: null
normalise: series
max_length: 512
text_model: null

# Each row less the mean, at unit length; past 5,000 rows, on the first principal axes.
_target_: deepclust.stages.encoders.Directions
code_size: 64

# @package _global_
# Your own table, series or image folder. The keys are `deepclust cluster`'s flags.
defaults:
  - override /encoder: autoencoder
data:
  _target_: deepclust.kinds.files.load_file
  path: ???
  kind: ${kind}
  id: null
  time: null
  labels: null
  ignore: []
  series_rows: false
  sheet: null
  header: null
  decimal: null
  dayfirst: null

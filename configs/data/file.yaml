# @package _global_
# Your own table, series, texts or images. The keys are `deepclust cluster`'s flags.
defaults:
  - override /encoder: autoencoder
data:
  _target_: deepclust.kinds.files.load_file
  path: ???
  kind: ${kind}
  id: null
  per: null  # Sums a log up into a row for each value of this column.
  time: null
  labels: null
  known: null  # A partly filled column of groups that you know, which guide the clusters.
  ignore: []
  describe: []
  window: null
  stride: null
  text: []
  series_rows: false
  sheet: null
  header: null
  decimal: null
  dayfirst: null

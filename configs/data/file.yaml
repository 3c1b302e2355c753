# @package _global_
# Your own table, series or image folder. The keys are `deepclust cluster`'s flags.
data:
  _target_: deepclust.data.files.load_file
  path: ???
  id: null
  time: null
  labels: null
  ignore: []
  series_rows: false
  decimal: null
  dayfirst: null

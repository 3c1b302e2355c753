# Fitted on at most max_rows rows.
_target_: deepclust.stages.clusterers.Agglomerative
linkage: ward
max_rows: 10000

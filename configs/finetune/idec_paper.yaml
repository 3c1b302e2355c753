defaults:
  - idec
spread: null
init: kmeans
divergence_weight: 0.1
optimiser: adam
learning_rate: 0.001
max_steps: 20000
refresh_interval: ${oc.select:refresh_intervals.${oc.select:data.name,other},140}

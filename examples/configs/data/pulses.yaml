_target_: own_benchmark.load_pulses
count: 150
noise: 0.3

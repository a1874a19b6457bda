# Sweep: how little overlap is enough, for batches of each size?
name: sweep_overlap_batch
equilibrium:
  profiles: [effort]
sweep:
  assignment.overlap: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0]
  tasks.count: [125, 250, 500, 1000, 2000, 4000]

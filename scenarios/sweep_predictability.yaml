# Sweep: how good must the features be for a machine to beat a peer?
# The figure of pay_spread shows where the machine starts to pay more steadily.
name: sweep_predictability
equilibrium:
  profiles: [effort]
sweep:
  tasks.predictability: linspace(0, 1, 11)
  mechanism.preset: [liu_chen, blend, dg13, ssr]

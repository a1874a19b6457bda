# Sweep: how good must the features be for a machine to beat a peer?
# For the price of effort instead of the verdict: crowdeq plot FOLDER --metric pay_spread
name: sweep_predictability
equilibrium:
  profiles: [effort]
sweep:
  tasks.predictability: linspace(0, 1, 11)
  mechanism.preset: [liu_chen, blend, dg13, ssr]

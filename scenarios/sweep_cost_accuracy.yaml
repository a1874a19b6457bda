# Sweep: how costly and how inaccurate can workers be before effort stops paying?
name: sweep_cost_accuracy
equilibrium:
  profiles: [effort]
sweep:
  workers.cost: linspace(0, 1, 21)
  workers.p_plus: linspace(0, 0.8, 21)

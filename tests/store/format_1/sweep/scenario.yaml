name: tiny
tasks:
  count: 200
workers:
  count: 4
assignment:
  overlap: 1.0
equilibrium:
  replications: 8
  profiles:
  - effort
dynamics:
  rounds: 3
  samples: 2
sweep:
  workers.cost:
  - 0.1
  - 0.9
  mechanism.preset:
  - liu_chen
  - dg13

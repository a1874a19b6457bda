name: tiny
tasks:
  count: 200
workers:
  count: 4
assignment:
  overlap: 1.0
equilibrium:
  replications: 8
dynamics:
  rounds: 3
  samples: 2

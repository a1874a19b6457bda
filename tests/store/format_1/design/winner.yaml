name: tiny
tasks:
  count: 200
workers:
  count: 4
assignment:
  overlap: 0.5
  copies: 2
equilibrium:
  replications: 8
dynamics:
  rounds: 3
  samples: 2
mechanism:
  preset: dg13
  gold: 0
  bonus: 0.555
  base: 0.555

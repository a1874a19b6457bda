# How many workers make the effort when each knows only their own cost?
# Half of the workers find effort cheaper than 0.05 a label, and a few find it very dear.
name: private_costs
workers:
  private_cost: lognormal(0.05, 0.8)
mechanism:
  bonus: 0.3

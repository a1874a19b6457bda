# What happens when effort costs more than the bonus repays?
name: costly_effort
workers:
  cost: 0.8

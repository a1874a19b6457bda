# Imitates a real crowd. Labels cannot reveal the cost of effort. The 0.1 a label here is taken from --cost.
name: labels_fitted
tasks:
  count: 30
  prior: 0.595
  predictability: 0.0
workers:
- name: weakest
  count: 1
  p_plus: 0.056
  p_minus: 0.228
  cost: 0.1
- name: middling
  count: 2
  p_plus: 0.057
  p_minus: 0.054
  cost: 0.1
- name: strongest
  count: 1
  p_plus: 0.057
  p_minus: 0.046
  cost: 0.1
assignment:
  overlap: 1.0
  copies: 3
mechanism:
  preset: blend

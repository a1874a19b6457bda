# Does one bonus buy effort from workers who differ in accuracy and cost?
name: mixed_crowd
workers:
  - {name: experts, count: 5, p_plus: 0.05, p_minus: 0.05, cost: 0.3}
  - {name: regulars, count: 10, p_plus: 0.2, p_minus: 0.1, cost: 0.1}
  - {name: novices, count: 5, p_plus: 0.35, p_minus: 0.3, cost: 0.05}

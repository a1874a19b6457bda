"""The numerical work of training a machine for every fold. The mechanism can be understood without it.

`training_set` says what the folds learn from, `logistic` fits one softmax regression, and `leave_out` fits those of
all the folds together, which is many times faster than fitting each.
"""

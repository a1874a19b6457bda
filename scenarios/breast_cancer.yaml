# Does effort pay on real tasks, telling malignant tumours from benign ones?
# The Wisconsin diagnostic set that comes with scikit-learn; the workers are simulated.
name: breast_cancer
tasks:
  source: breast_cancer
assignment:
  overlap: 0.5   # of only 569 tasks: about as many pairs as the estimator needs

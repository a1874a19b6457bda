# When most tasks are positive, does plain agreement pay for always saying so?
# Try --set mechanism.score=prior_scaled, which pays more for the rare answer.
name: lopsided_prior
tasks:
  prior: 0.85
mechanism:
  score: agreement

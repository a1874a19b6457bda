# Does the mechanism survive features that say little about the truth?
# Try --set mechanism.preset=blend, which also listens to peers.
name: weak_features
tasks:
  predictability: 0.3

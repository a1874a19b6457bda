name: labels
mechanism:
  preset: blend

# Does a machine reference reward workers who all hand the task to the same model?
# Try --set shortcut.visible=false: errors that the features do not explain.
name: shortcut
shortcut:
  accuracy: 0.7
  cost: 0.0
  visible: true

# Sweep: how accurate and how cheap must a shortcut be to displace effort, under each mechanism?
# All are at a bonus of 1, which is too little for dmi to buy effort even with no shortcut.
name: sweep_shortcut
shortcut: {}
presets:
  gold_machine: {reference: gold_machine, gold: 40}
equilibrium:
  profiles: [effort, shortcut]
  replications: 60
sweep:
  shortcut.accuracy: linspace(0.55, 0.95, 9)
  shortcut.cost: linspace(0, 0.2, 5)
  mechanism.preset: [liu_chen_literal, liu_chen, output_agreement, dg13, rf15, safp16, ks16, dmi, ssr,
                     spot_check, blend, anchored, gold_machine]
  shortcut.visible: [true, false]

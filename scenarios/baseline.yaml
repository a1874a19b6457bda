# Is effort an equilibrium when workers are paid for agreeing with a machine?
# Every key is at its default; `crowdeq init` writes them all out.
name: baseline

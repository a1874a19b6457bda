"""Another name for `DealtTasks`."""

from simulator.market.dealt import DealtTasks

Job = DealtTasks

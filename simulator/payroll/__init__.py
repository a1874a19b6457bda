"""From a real crowd's labels to money, by the same mechanism and contract that pay simulated workers.

`tables` reads the files into a `Crowd`. Then `run.run_payroll` takes these steps:

1. Choose the rule (`rule.py`): the mechanism, its contract, and the prior that it prices answers by (`prior.py`).
2. Find the labels that a ledger has not paid for yet (`new_labels.py`). Without a ledger, that is all of them.
   If they may have been paid for under other ids, the run is refused (`ledger/twice.py`).
3. Give each label a reference that its own worker had no part in, and score the worker against those (`scoring.py`).
   A rule that audits first draws tasks for an expert, and the run stops here until their truth is given (`audit.py`).
4. Check the scores (`scores.py`). A doubt holds the money back (`doubts.py`), while a caution only warns
   (`cautions.py`).
5. Pay (`payment.py`). Each worker gets

       new labels × bonus × (score, up to any cap, − threshold)

   to the nearest cent, where the bonus is given or is the largest that fits a budget (`money.py`). Without a
   threshold, the lowest possible score stands for it. A top-up pays only what is still owed (`top_up.py`).

The run also finds each task's best answer, the block list and any copiers (`quality.py`). None of that moves money.

All these results are dataclasses. Only `output.py` turns them into what the user receives: the summary, the tables,
a statement for each worker (`statements.py`) and the files that platforms take (`uploads.py`). Last of all, the ledger
records the labels as paid (`ledger/`). Nothing is ever sent to a platform.

Shapes in this room count L labels, W workers, T tasks, K classes and F folds.
"""

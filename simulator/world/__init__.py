"""The tasks, who gets them, and how workers answer them. Nothing here knows how anyone is paid.

`setting.py` describes a world, which draws its tasks from a source in `tasks.py`. `assignment.py` deals the tasks to
workers. `desk.py` is what a worker can see of them, `strategies.py` is what a worker can do with that, and `labels.py`
holds the reports that come back. A first reading can skip `tactics.py` and `lines.py`, which only the searched
strategies use.
"""

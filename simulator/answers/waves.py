"""Labelling in waves, which buys more labels only where workers disagree.

A task is labelled until its leading answer is `lead` votes ahead of the next, or until it has `copies` labels. With a
lead of 2, the votes (cat, cat) settle a task, and (cat, dog, cat) do not.
"""

from dataclasses import replace

import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.world.boundaries import margins
from simulator.world.labels import Labels


def labels_still_needed(counts: Floats, lead: int, copies: int) -> Ints:
    """The fewest further labels [T] that could settle each task, given its votes for each class [T, K]."""
    short_of_lead = lead - margins(counts.T)
    room = copies - counts.sum(axis=1)
    return np.asarray(np.maximum(np.minimum(short_of_lead, room), 0), dtype=int)


def needs_another_label(counts: Floats, lead: int, copies: int) -> Bools:
    """Whether each task [T] is still open, given its votes for each class [T, K]."""
    return labels_still_needed(counts, lead, copies) > 0


def bought_in_waves(labels: Labels, lead: int, rng: np.random.Generator) -> Bools:
    """Mark the labels [L] that waves would have bought, if each task's labels had come in a random order."""
    turn = _turns(labels, rng)
    copies = int(labels.per_task.max())
    counts = np.zeros((labels.tasks, labels.classes))
    bought = np.zeros(len(turn), dtype=bool)
    for wave in range(copies):
        is_open = needs_another_label(counts, lead, copies)
        in_wave = (turn == wave) & is_open[labels.task]
        counts[labels.task[in_wave], labels.value[in_wave]] += 1
        bought |= in_wave
    return bought


def in_waves(labels: Labels, lead: int, rng: np.random.Generator) -> Labels:
    """Keep only the labels that waves would have bought."""
    bought = bought_in_waves(labels, lead, rng)
    return replace(labels, task=labels.task[bought], worker=labels.worker[bought], value=labels.value[bought])


def _turns(labels: Labels, rng: np.random.Generator) -> Ints:
    """Number the labels [L] of each task from 0, in a random order."""
    order = np.lexsort((rng.random(len(labels.task)), labels.task))
    sorted_tasks = labels.task[order]
    first_of_task = np.searchsorted(sorted_tasks, sorted_tasks)
    turn = np.empty_like(order)
    turn[order] = np.arange(len(order)) - first_of_task
    return turn

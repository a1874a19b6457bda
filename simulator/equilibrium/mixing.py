"""Payoffs when each worker draws a strategy from their group's mix, and the mixes at which all in use pay the same.

A *mix* [G, S] gives each group's chance of each strategy. Its *support* is the strategies in use. If a group of n
workers draws from the mix x, the chance of the counts c is multinomial: (n! / Π cₛ!) × Π xₛ^cₛ. The first factor counts
the orderings of the workers, and the second is the chance of any one ordering.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simulator.arrays import TIE, Bools, Floats, Ints
from simulator.equilibrium.verdict import Check

LEAST_CHANCE = 1e-300  # stands in for 0, which has no logarithm
_LEAST_LOG_WEIGHT = -200  # a smaller weight makes no difference to a mean, and could underflow
_NEGLIGIBLE_SHARE = 1e-6  # with no tolerance, a change in utility below this share of the bonus counts as none

# Newton's method. The limits are judgements: they let it reach a nearby balance, and give up soon where there is none.
_NUDGE = 1e-6  # the change in a mix over which a slope is taken
_MOST_STEPS = 30
_CONVERGED_STEP = 1e-7  # a step this small ends the search
_LONGEST_STEP = 0.2  # payoffs bend, so no share moves further than this in one step
_MOST_SHRINKAGE = 0.7  # no share loses more than this part of itself in one step, so none turns negative
_MOST_STEPS_AT_EDGE = 10  # if that rule holds back more steps than this, the balance lies outside the support
_LEAST_SHARE = 0.002  # a strategy with a smaller share has dropped out, and the smaller support has its own turn


def group_utilities(check: Check) -> Floats:
    """What a worker drawn at random from each group would get by each strategy: [replication, G, S]."""
    role_groups, _, role_sizes = check.profile.roles
    members = np.equal.outer(np.arange(len(check.game.groups)), role_groups) * role_sizes  # [G, role]
    role_shares = members / members.sum(axis=1, keepdims=True)
    return np.asarray(role_shares @ check.utility_samples)


def log_orderings(counts: Ints) -> Floats:
    """For each profile [profile, G, S], the log of n! / Π cₛ!, summed over the groups."""
    from scipy.special import gammaln  # gammaln(n + 1) is log n!

    group_sizes = counts.sum(axis=2)
    return np.asarray(gammaln(group_sizes + 1).sum(axis=1) - gammaln(counts + 1).sum(axis=(1, 2)))


def log_chance_of_ordering(counts: Ints, mixes: Floats) -> Floats:
    """For each mix [..., G, S] and profile [profile, G, S], Σ cₛ log xₛ over all the groups: [..., profile]."""
    log_shares = np.log(np.maximum(mixes, LEAST_CHANCE)).reshape(*mixes.shape[:-2], -1)
    return np.asarray(log_shares @ counts.reshape(len(counts), -1).T)


@dataclass(frozen=True, eq=False)
class MixedPayoffs:
    """The utilities under any mix, as a mean over some measured profiles, weighted by their chances under that mix.

    The mean is exact if no likely profile is missing. Methods that take `mixes` take one [G, S] or many [..., G, S].
    """

    counts: Ints  # [profile, G, S]
    log_weights: Floats  # [profile]: the part of each profile's weight that does not depend on the mix
    samples: Floats  # [replication, profile, G, S]: the measured utilities
    negligible: float  # a difference in utility that counts as none

    @classmethod
    def of(cls, checks: Sequence[Check], chance_included: Floats | float = 1.0) -> "MixedPayoffs":
        """If the profiles are a sample, one that had little chance of being included stands for many that were not."""
        game = checks[0].game
        counts = np.array([check.profile.counts for check in checks])
        least_tolerance = float(game.tolerances[game.free].min())
        return cls(
            counts=counts,
            log_weights=log_orderings(counts) - np.log(chance_included),
            samples=np.stack([group_utilities(check) for check in checks], axis=1),
            negligible=max(least_tolerance, _NEGLIGIBLE_SHARE * game.contract.bonus, TIE),
        )

    def among(self, profiles: Bools) -> "MixedPayoffs":
        return replace(
            self,
            counts=self.counts[profiles],
            log_weights=self.log_weights[profiles],
            samples=self.samples[:, profiles],
        )

    def without(self, replications: Bools) -> "MixedPayoffs":
        return replace(self, samples=self.samples[~replications])

    @cached_property
    def _mean_utilities(self) -> Floats:
        """A flat row for each profile [profile, G × S], so that a weighted mean is one product of matrices."""
        return np.asarray(self.samples.mean(axis=0).reshape(len(self.counts), -1))

    def weights(self, mixes: Floats) -> Floats:
        """Each profile's chance under each mix [..., profile], scaled to sum to 1 over the profiles that are here."""
        log_weights = self.log_weights + log_chance_of_ordering(self.counts, mixes)
        below_likeliest = log_weights - log_weights.max(axis=-1, keepdims=True)
        weights = np.exp(np.maximum(below_likeliest, _LEAST_LOG_WEIGHT))
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))

    def utility(self, mixes: Floats) -> Floats:
        """What each strategy gives a worker of each group [..., G, S], while the others draw from the mix."""
        return np.asarray((self.weights(mixes) @ self._mean_utilities).reshape(mixes.shape))

    def gains(self, mixes: Floats) -> Floats:
        """Each strategy's utility less that of the worst one in use [..., G, S]. In equilibrium none is positive."""
        utility = self.utility(mixes)
        worst_in_use = np.where(mixes > 0, utility, np.inf).min(axis=-1, keepdims=True)
        return np.asarray(utility - worst_in_use)

    def slopes(self, mix: Floats, directions: Floats) -> Floats:
        """The Jacobian [D, D]: how the lead along direction i changes as the mix moves along direction j.

        A direction [G, S] moves workers from some strategies to others. The *lead* along it is what they gain by that.
        """
        utility_slopes = (self.utility(mix + _NUDGE * directions) - self.utility(mix)) / _NUDGE
        return np.asarray(np.einsum("igs,jgs->ij", directions, utility_slopes))

    def balance(self, mix: Floats) -> Floats | None:
        """A mix near this one at which the same strategies all pay alike, or None if Newton's method finds none."""
        support = mix > 0
        directions = directions_within(support)
        steps_at_edge = 0
        for _ in range(_MOST_STEPS):
            step = self._newton_step(mix, directions)
            length = np.abs(step).max()
            if length < _CONVERGED_STEP:
                return mix
            shrinkage = (-step[support] / mix[support]).max()
            part_of_step = min(1, _LONGEST_STEP / length)
            if shrinkage > _MOST_SHRINKAGE:
                part_of_step = min(part_of_step, _MOST_SHRINKAGE / shrinkage)
                steps_at_edge += 1
            mix = mix + step * part_of_step
            if mix[support].min() < _LEAST_SHARE or steps_at_edge > _MOST_STEPS_AT_EDGE:
                return None
        return None

    def _newton_step(self, mix: Floats, directions: Floats) -> Floats:
        """The change in the mix [G, S] that would cancel every lead, if payoffs were linear: −slopes⁻¹ × leads.

        The inverse comes from the singular values, and leaves out those that are negligible. So the mix does not move
        along a direction in which payoffs are flat.
        """
        leads = np.einsum("igs,gs->i", directions, self.utility(mix))
        left, singular_values, right = np.linalg.svd(self.slopes(mix, directions))
        steep = singular_values > self.negligible
        distances = (leads @ left[:, steep] / singular_values[steep]) @ right[steep]
        return -np.tensordot(distances, directions, 1)


def directions_within(support: Bools) -> Floats:
    """An orthonormal basis [D, G, S] of the changes to a mix that keep each group within this support.

    It is Helmert's: each direction moves workers from one strategy evenly to those before it.
    """
    directions = []
    for group, is_used in enumerate(support):
        used = np.flatnonzero(is_used)
        for earlier in range(1, len(used)):
            direction = np.zeros(support.shape)
            direction[group, used[:earlier]] = 1
            direction[group, used[earlier]] = -earlier
            directions.append(direction / np.linalg.norm(direction))
    return np.array(directions).reshape(-1, *support.shape)

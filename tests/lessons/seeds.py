"""A claim about a run holds for 95 seeds in 100, or says how often it does."""

import os

import numpy as np


def seeds(usual):
    """The first few seeds, for a claim that is slow to check. NNETCOURSE_SEEDS=100 checks it in full."""
    return range(1, int(os.environ.get("NNETCOURSE_SEEDS", usual)) + 1)


def nearly_always(outcomes):
    """Whether each claim, a column, holds for 95 % of the seeds, which are the rows."""
    return (np.mean(outcomes, axis=0) >= 0.95).all()


def about(times, outcomes):
    """Whether they are true about ``times`` in 100: within two standard errors, for so many seeds."""
    share = times / 100
    return abs(np.mean(outcomes) - share) <= 2 * np.sqrt(share * (1 - share) / len(outcomes))

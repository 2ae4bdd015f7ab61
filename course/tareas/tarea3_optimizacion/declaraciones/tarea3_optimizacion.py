"""From gradient descent to BFGS, and a small ``nnet`` built on it."""

import descents
import fitting
import fixed_rate
import line_search
import update

PUBLIC = True

EXERCISES = [
    *fixed_rate.EXERCISES,
    *line_search.EXERCISES,
    descents.STEEPEST,
    *update.EXERCISES,
    descents.QUASI_NEWTON,
    *fitting.EXERCISES,
]

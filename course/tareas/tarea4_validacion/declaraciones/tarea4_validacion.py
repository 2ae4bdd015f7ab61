"""Scaling, cross-validation, restarts and the choice of a model."""

import folds
import restarts
import scaling
import selection

PUBLIC = True

EXERCISES = [*scaling.EXERCISES, *folds.EXERCISES, *restarts.EXERCISES, *selection.EXERCISES]

"""Scaling, cross-validation, restarts and the choice of a model."""

from nnetcourse.exercises.tareas.tarea4_validacion import folds, restarts, scaling, selection

EXERCISES = [*scaling.EXERCISES, *folds.EXERCISES, *restarts.EXERCISES, *selection.EXERCISES]

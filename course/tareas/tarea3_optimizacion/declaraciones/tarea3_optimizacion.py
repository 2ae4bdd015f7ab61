"""From gradient descent to BFGS, and a small ``nnet`` built on it."""

from nnetcourse.exercises.tareas.tarea3_optimizacion import descents, fitting, fixed_rate, line_search, update

EXERCISES = [
    *fixed_rate.EXERCISES,
    *line_search.EXERCISES,
    descents.STEEPEST,
    *update.EXERCISES,
    descents.QUASI_NEWTON,
    *fitting.EXERCISES,
]

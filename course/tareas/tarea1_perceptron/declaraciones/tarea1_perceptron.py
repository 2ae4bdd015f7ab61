"""The simple perceptron: activations, criteria, prediction, gradient and training."""

from nnetcourse.exercises.tareas.tarea1_perceptron import activations, criteria, prediction, training

EXERCISES = [*activations.EXERCISES, *criteria.EXERCISES, *prediction.EXERCISES, *training.EXERCISES]

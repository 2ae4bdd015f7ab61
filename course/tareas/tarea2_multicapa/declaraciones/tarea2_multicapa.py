"""The multilayer perceptron: forward pass, backpropagation, decay, and how to check a gradient."""

from nnetcourse.exercises.tareas.tarea2_multicapa import backpropagation, debugging, decay, forward_pass

EXERCISES = [*forward_pass.EXERCISES, *backpropagation.EXERCISES, *decay.EXERCISES, *debugging.EXERCISES]

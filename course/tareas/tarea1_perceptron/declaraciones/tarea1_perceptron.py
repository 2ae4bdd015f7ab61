"""The simple perceptron: activations, criteria, prediction, gradient and training."""

import activations
import criteria
import prediction
import training

PUBLIC = True

EXERCISES = [*activations.EXERCISES, *criteria.EXERCISES, *prediction.EXERCISES, *training.EXERCISES]

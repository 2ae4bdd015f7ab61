"""The multilayer perceptron: forward pass, backpropagation, decay, and how to check a gradient."""

import backpropagation
import debugging
import decay
import forward_pass

PUBLIC = True

EXERCISES = [*forward_pass.EXERCISES, *backpropagation.EXERCISES, *decay.EXERCISES, *debugging.EXERCISES]

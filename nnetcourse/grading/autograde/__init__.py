"""From the files handed in to automatic points: find the notebook, repair it, run it and score it."""

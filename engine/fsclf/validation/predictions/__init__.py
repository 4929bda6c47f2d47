"""From tables of predictions to runs: a run for each contender on each data set."""

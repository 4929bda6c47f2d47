"""What all methods share: steps and recipes, folds, preparation, calibration, tuning, the decision and metrics."""

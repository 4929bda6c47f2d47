"""The step `scorecard`: cutting features into bins, fitting their effects, and turning those into points."""

"""Judging models: cross-validation, scores with intervals, significance and drift."""

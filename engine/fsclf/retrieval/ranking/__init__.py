"""Queries against an index, their results, and the scores of those results."""

"""The metrics of a run, each with the influence that every prediction has on it."""

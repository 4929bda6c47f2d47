"""One module per command, each with a `run` whose docstring is its help."""

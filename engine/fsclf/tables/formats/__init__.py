"""From the bytes of a file to a `Table`, with a module for each family of formats."""

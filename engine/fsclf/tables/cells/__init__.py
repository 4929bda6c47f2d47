"""What the text of one cell means: a number, a time, a label or a missing value."""

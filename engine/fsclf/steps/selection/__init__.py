"""Steps that keep some of the columns."""

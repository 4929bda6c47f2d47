"""Steps that keep some of the columns, one module per method."""

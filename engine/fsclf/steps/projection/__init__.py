"""Steps that replace the features by a few combinations of them."""

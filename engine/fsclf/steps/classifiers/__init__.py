"""Steps that give each row a probability for each class."""

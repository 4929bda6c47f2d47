"""A trained model of table rows: scoring, checks of its input, and what it can say about itself."""

"""How far a result can be believed: intervals, significance, stability, drift, and the findings about a table."""

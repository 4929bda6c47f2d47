"""How far a result can be believed: cross-validation, metrics, significance, stability and drift."""

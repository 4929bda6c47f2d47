"""What users bring to a search: photos, their paths and their captions."""

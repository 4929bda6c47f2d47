"""Finding photos by words and words by photos."""

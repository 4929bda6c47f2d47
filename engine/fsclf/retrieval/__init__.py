"""Image-text search: encoders, the index, training on captioned photos, and ranking metrics."""

"""What is learned from captioned photos on top of an encoder, and how it is trained."""

"""The pretrained networks that turn a photo or a text into a vector, and the running of them."""

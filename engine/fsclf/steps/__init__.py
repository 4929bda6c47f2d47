"""The methods that a recipe can name, a module each, and the registry that lists them."""

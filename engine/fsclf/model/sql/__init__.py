"""A model as one SQL query. sqlglot writes all that differs between databases, and all that holds the user's text."""

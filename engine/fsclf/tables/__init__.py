"""Tables as people save them: reading, the roles and types of columns, and writing."""

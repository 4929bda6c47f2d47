"""What a table's content shows about its columns and rows. Each module looks for one kind of finding."""

"""One module per family of file formats. Each turns a file into a `Table`."""

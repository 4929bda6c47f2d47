"""The `fsclf` command: parse, call the library, render."""

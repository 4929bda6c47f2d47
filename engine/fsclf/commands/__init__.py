"""The function behind each command, a module each: from options to a result, through the folders below."""

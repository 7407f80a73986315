"""One module for each format. Its `read` gives a Draft, and assembly.py alone checks that and makes it a network."""

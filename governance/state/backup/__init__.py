"""The whole state of an install in one file, which is the same for either database."""

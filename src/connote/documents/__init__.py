"""Finds the image descriptions in a file, and where each of their characters stands. `formats` is the way in."""

"""Reads files as people really save them.

`inputs.read_inputs` streams the records of text, CSV and JSON. `documents` also reads markup, and keeps positions.
"""

"""Reads text, CSV, TSV, JSON and JSON Lines as people really save them. `inputs.read_inputs` is the way in."""

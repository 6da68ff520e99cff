"""A sentence as tokens, and then as a row of phrases."""

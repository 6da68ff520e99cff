"""Finds physical attributes in running text."""

"""Connote tells how readers gender physical descriptions."""

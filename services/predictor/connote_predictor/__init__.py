"""Rates attribute phrases: normalising, human lookups, models and intervals."""

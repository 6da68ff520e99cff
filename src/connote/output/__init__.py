"""Writes results as they arrive: a table for people, and JSON, JSON Lines or CSV for programs."""

"""Makes and measures models."""

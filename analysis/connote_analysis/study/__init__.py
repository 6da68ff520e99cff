"""`connote study`: what a set of human ratings shows, and how reliable it is."""

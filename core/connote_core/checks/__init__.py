"""Finds descriptions that state no gender and still signal one. `checker.check` is the way in."""

"""The output formats of `connote check`."""

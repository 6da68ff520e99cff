"""A server's logs, metrics and traces."""

"""The metrics, log line and trace of each request."""

"""Clients for Connote's own HTTP API."""

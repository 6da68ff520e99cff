"""Types, protocols and plumbing that every part of Connote shares."""

"""`report` and `compare`: what one run of a describing model signals, and how two runs differ."""

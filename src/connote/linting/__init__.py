"""`connote check`: from paths to findings in files. `run.CheckRun` is the way in."""

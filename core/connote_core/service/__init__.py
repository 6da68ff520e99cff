"""What every Connote server has: problems, limits, probes, metrics and a way to run."""

"""The GAPA paper's three analyses: `corpus`, `audit` and `study`."""

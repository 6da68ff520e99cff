"""What `corpus`, `audit` and `study` share: the result folder, the HTML report and its plots.

In every table, an estimate is followed by the columns `low` and `high`, which are its 95% interval.
"""

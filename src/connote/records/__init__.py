"""The one reader of data files: finds the descriptions in text, tables, JSON and Parquet. Start at `reader`."""

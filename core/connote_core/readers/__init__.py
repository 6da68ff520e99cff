"""Text, tables and JSON, read as people really save them. `connote.records` finds the descriptions in them."""

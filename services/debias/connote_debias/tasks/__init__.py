"""The bias tasks: where their items come from, how replies are read, and their metrics."""

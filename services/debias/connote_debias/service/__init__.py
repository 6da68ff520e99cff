"""What the debias routes do."""

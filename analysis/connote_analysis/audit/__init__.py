"""`connote audit`: how well a language model answers the raters' question, and when it declines to."""

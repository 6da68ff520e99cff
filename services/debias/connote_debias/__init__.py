"""DR.GAP: system prompts that reduce a language model's gender bias, with the evidence that they do."""

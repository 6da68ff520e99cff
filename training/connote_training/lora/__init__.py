"""The GAPA paper's recipe: LoRA and a regression head on a causal language model."""

"""The GAPA paper's predictor: a causal language model, LoRA, mean pooling and a linear head.

This package needs only torch, transformers and PEFT, so that it can be checked on a bare GPU machine.
"""

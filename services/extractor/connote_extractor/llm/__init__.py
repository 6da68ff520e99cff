"""The GAPA paper's method: a word filter, then a few-shot prompt to an LLM. Nothing that it says is taken on trust."""

from connote_extractor.llm.extractor import LlmExtractor

__all__ = ["LlmExtractor"]

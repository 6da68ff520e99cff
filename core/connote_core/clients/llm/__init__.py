"""The client for OpenAI-compatible chat servers, such as vLLM and llama.cpp."""

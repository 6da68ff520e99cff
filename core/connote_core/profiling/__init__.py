"""The `Profiler`, which joins an extractor and a predictor, and the batching of its inputs."""

"""The models that a predictor can run."""

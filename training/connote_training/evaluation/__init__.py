"""Measurements of predictors and extractors against labelled data."""

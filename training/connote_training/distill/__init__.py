"""Distils labelled phrases into the embedded model. `pipeline.distill` tells the whole story."""

"""Distils labelled phrases into an embedded model. Start reading at `pipeline.distill`."""

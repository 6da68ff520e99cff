"""The baseline server: a FastAPI handler that runs the paper's loop for one request at a time."""

import argparse
import threading
from pathlib import Path
from typing import Any

import torch
import uvicorn
from fastapi import FastAPI

from benchmarks.paper_loop import paper_ratings
from connote_predictor.causal.release import Release
from connote_predictor.causal.template import encode, sentences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--port", type=int, required=True)
    arguments = parser.parse_args()
    release = Release(arguments.model)
    model, head, tokenizer = release.adapted_model(torch.float32), release.head(), release.tokenizer()
    app, one_at_a_time = FastAPI(), threading.Lock()

    @app.get("/readyz")
    def ready() -> None: ...

    @app.post("/v1/scores")
    def scores(body: dict[str, Any]) -> dict[str, Any]:
        with one_at_a_time:
            rated = [paper_ratings(model, head, encode(tokenizer, sentences(phrase))) for phrase in body["phrases"]]
        return {"scores": [{"ratings": ratings.tolist()} for ratings in rated]}

    uvicorn.run(app, port=arguments.port, access_log=False, timeout_keep_alive=600)


if __name__ == "__main__":
    main()

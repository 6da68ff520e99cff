"""The embedded model behind LitServe, with batching on. It gives the same ratings and intervals as the predictor."""

import argparse

import litserve

from connote_predictor.backends.lite import BUNDLED_MODEL, LiteBackend
from connote_predictor.margins import read_margins
from connote_predictor.prediction import as_prediction


class LiteApi(litserve.LitAPI):
    def setup(self, _device):
        self.backend, self.margins = LiteBackend(), read_margins(BUNDLED_MODEL)

    def decode_request(self, request):
        return self.backend.canonical(request["phrases"][0])

    def predict(self, phrases):
        return self.backend.rate(self.backend.tokenise(phrases))

    def encode_response(self, raw):
        return {"scores": [as_prediction(raw, self.margins, "model").model_dump()]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int)
    parser.add_argument("--batch", type=int)
    parser.add_argument("--fast-queue", action="store_true")
    asked = parser.parse_args()
    api = LiteApi(max_batch_size=asked.batch, batch_timeout=0.005, api_path="/v1/scores")
    server = litserve.LitServer(api, accelerator="cpu", fast_queue=asked.fast_queue)
    server.run(host="127.0.0.1", port=asked.port, log_level="warning", generate_client_file=False)

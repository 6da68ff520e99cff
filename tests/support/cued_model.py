"""`connote`, with a model that waits and fails on cue. A cue is a file in the folder that CUES names.

loading   the model does not finish loading while it exists
hold      no batch finishes while it exists
oom       a batch of more than one phrase runs out of memory
raise     every batch raises
die       the next batch ends the worker thread
"""

import json
import os
import time
from pathlib import Path

from connote.cli import main
from connote_predictor.backends.lite import LiteBackend

CUES = Path(os.environ["CUES"])


def wait_out(cue):
    while (CUES / cue).exists():
        time.sleep(0.005)


class CuedBackend(LiteBackend):
    def __init__(self, *arguments, **options):
        self.rate = super().rate
        super().__init__(*arguments, **options)
        del self.rate
        wait_out("loading")

    def rate(self, batch):
        with (CUES / "batches").open("a") as batches:
            print(json.dumps([self._tokenizer.decode(ids) for ids in batch]), file=batches)
        wait_out("hold")
        if (CUES / "die").exists():
            raise SystemExit
        if (CUES / "raise").exists() or ((CUES / "oom").exists() and len(batch) > 1):
            raise MemoryError
        return super().rate(batch)


if __name__ == "__main__":
    from connote_predictor.backends import loading

    loading.LiteBackend = CuedBackend
    main()

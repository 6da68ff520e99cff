"""Rates attribute phrases: normalising, human lookups, models and intervals."""

import os

# Left alone, ONNX Runtime writes a device id into the home folder and uploads usage events. It reads this on import.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

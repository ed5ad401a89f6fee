"""Text to mention spans: subword encoding, the ONNX network and IOB decoding."""

import os

# ONNX Runtime sends telemetry from import time by default. Only this variable takes effect early enough.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

"""Run the real model once on each input, for tests that tag the same texts again and again."""

import hashlib
import pickle
from unittest import mock

from onnxruntime import InferenceSession


def remembering_model_runs():
    """A patch of ONNX Runtime. All of our own code still runs on each text."""
    real_run, outputs = InferenceSession.run, {}

    def run(session, names, inputs):
        arrays = [(name, array.shape, array.tobytes()) for name, array in inputs.items()]
        key = session, hashlib.sha1(pickle.dumps([names, arrays])).digest()
        if key not in outputs:
            outputs[key] = real_run(session, names, inputs)
        return [array.copy() for array in outputs[key]]

    return mock.patch.object(InferenceSession, "run", run)

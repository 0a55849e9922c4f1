"""Runs an ONNX file in the runtimes that someone who cares for speed would try."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import openvino

Forward = Callable[[], object]


def forward_passes(file: Path, threads: int) -> dict[str, Forward]:
    """Each runs the network once. OpenVINO rounds to bfloat16 where the processor has that."""
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    # Otherwise its idle threads would take the cores during another's turn.
    settings.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(file, settings)
    first = session.get_inputs()[0]
    feed = {first.name: np.full(first.shape, 0.5, np.float32)}
    options = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads}
    request = openvino.Core().compile_model(file, "CPU", options).create_infer_request()
    return {
        "ONNX Runtime": lambda: session.run(None, feed),
        "OpenVINO": lambda: request.infer(feed, share_inputs=True, share_outputs=True),
    }

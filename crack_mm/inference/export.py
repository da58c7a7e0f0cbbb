"""Writing a model as a weights-only file or as ONNX, each checked against its source."""

import io
import json
import warnings
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save

from crack_mm.errors import InputError
from crack_mm.inference.card import CARD_KEY, ModelCard
from crack_mm.inference.files import has_published_encoder, load_model
from crack_mm.inference.folding import prepare, set_fast
from crack_mm.inference.network import PixelNetwork, TorchBackend
from crack_mm.inference.openvino_backend import OpenVinoBackend, probe
from crack_mm.io.files import atomic_path
from crack_mm.io.seals import BLANK_SEAL, seal
from crack_mm.io.weights import MODEL_SUFFIX
from crack_mm.precision import FULL_PRECISION, agree


def export(
    source: Path, target: Path, encoder: str | None = None, without_encoder: bool = False
) -> None:
    """Writes the format that `target`'s suffix names."""
    if target.suffix not in (MODEL_SUFFIX, ".onnx"):
        raise InputError(f"{target} names no format. End it in {MODEL_SUFFIX} or .onnx.")
    if target.resolve() == source.resolve():
        raise InputError(f"{target} is the model to export. Name another file.")
    segmentor, card = load_model(source, encoder)
    if without_encoder:
        if target.suffix != MODEL_SUFFIX or not has_published_encoder(segmentor):
            raise InputError(f"--without-encoder is for the general model as {MODEL_SUFFIX}.")
        card = replace(card, lacks_encoder=True)
    expected = _plain_answer(deepcopy(segmentor))
    with atomic_path(target, keep_earlier=True) as partial:
        if target.suffix == MODEL_SUFFIX:
            weights = {
                name: values.clone(memory_format=torch.contiguous_format)
                for name, values in segmentor.state_dict().items()
                if not (without_encoder and name.startswith("backbone."))
            }
            partial.write_bytes(seal(save(weights, _metadata(card))))
            _check(expected, _plain_answer(load_model(partial, encoder)[0]))
        else:
            prepare(segmentor, "cpu", fast=True)
            partial.write_bytes(to_graph(segmentor, card, expected).graph)


def to_graph(
    segmentor: Any, card: ModelCard, expected: np.ndarray | None = None, fast: bool = True
) -> OpenVinoBackend:
    """An ONNX graph that gives `expected`, or else the segmentor's answer, on the probe photo."""
    import onnx

    if not getattr(segmentor, "has_graph", True):
        raise InputError(f"This kind of model has no ONNX form. Export it as {MODEL_SUFFIX}.")
    set_fast(segmentor, False)  # The graph is float32. Its runtime chooses the precision.
    graph = onnx.load_from_string(_trace(segmentor))
    onnx.helper.set_model_props(graph, _metadata(card) | dict(threshold=str(card.threshold)))
    try:
        backend = OpenVinoBackend(seal(graph.SerializeToString()), fast)
        found = backend.answer_in("f32")
    except RuntimeError as error:
        raise InputError("This model's ONNX form does not run at other sizes.") from error
    _check(probe(TorchBackend(segmentor)) if expected is None else expected, found)
    return backend


def _metadata(card: ModelCard) -> dict[str, str]:
    return {CARD_KEY: json.dumps(card.to_dict()), "checksum": BLANK_SEAL}


def _trace(segmentor: Any) -> bytes:
    """Tracing takes seconds where `torch.export` takes a minute. The probe is of another size."""
    free = {0: "images", 1: "height", 2: "width"}
    options: dict[str, Any] = dict(dynamo=False) if torch.__version__ >= "2.5" else {}
    graph: Any = io.BytesIO()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They guess at what the check shows.
            torch.onnx.export(
                PixelNetwork(segmentor).eval(),
                (torch.zeros(1, 67, 99, 3),),
                graph,
                input_names=["pixels"],
                output_names=["probability"],
                dynamic_axes=dict(pixels=free, probability=free),
                opset_version=17,
                **options,
            )
    except Exception as error:  # Any backbone may be inside.
        raise InputError(f"This model has no ONNX form: {str(error).splitlines()[0]}") from error
    return graph.getvalue()


def _plain_answer(segmentor: Any) -> np.ndarray:
    prepare(segmentor, "cpu", fast=False)
    return probe(TorchBackend(segmentor))


def _check(expected: np.ndarray, found: np.ndarray) -> None:
    if not agree(expected, found, FULL_PRECISION):
        raise InputError("The exported model differs from its source.")

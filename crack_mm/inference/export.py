"""Writing a model as a weights-only file or as ONNX, each checked against its source."""

import io
import warnings
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save

from crack_mm.errors import InputError
from crack_mm.inference.card import METADATA_KEY, ModelCard
from crack_mm.inference.loading import StoredModel, load_model
from crack_mm.inference.network import PixelNetwork
from crack_mm.inference.openvino_backend import OpenVinoBackend
from crack_mm.inference.probe import FULL_PRECISION, agree, probe_photo
from crack_mm.io.files import atomic_path
from crack_mm.io.weights import MODEL_SUFFIX

CPU = torch.device("cpu")


def export(source: Path, target: Path) -> None:
    """Writes the format that `target`'s suffix names."""
    if target.suffix not in (MODEL_SUFFIX, ".onnx"):
        raise InputError(f"{target} names no format. End it in {MODEL_SUFFIX} or .onnx.")
    if target.resolve() == source.resolve():
        raise InputError(f"{target} is the model to export. Name another file.")
    model = load_model(source)
    expected = _answer(PixelNetwork(deepcopy(model.segmentor), CPU, fast=False))
    with atomic_path(target) as partial:
        if target.suffix == MODEL_SUFFIX:
            partial.write_bytes(_to_model_file(model))
            _check(expected, _answer(PixelNetwork(load_model(partial).segmentor, CPU, fast=False)))
        else:
            partial.write_bytes(
                to_onnx(PixelNetwork(model.segmentor, CPU, True), model.card, expected)
            )


def _to_model_file(model: StoredModel) -> bytes:
    weights = model.segmentor.state_dict()
    return save(
        {
            name: values.clone(memory_format=torch.contiguous_format)
            for name, values in weights.items()
        },
        {METADATA_KEY: model.card.to_json(model=model.config)},
    )


def to_onnx(network: PixelNetwork, card: ModelCard, expected: np.ndarray | None = None) -> bytes:
    """A graph that gives `expected`, or else the network's own answer, on the probe photo."""
    import onnx

    network.set_fast(False)  # The graph is float32. Its runtime chooses the precision.
    try:
        graph = onnx.load_from_string(_trace(network))
        expected = _answer(network) if expected is None else expected
    finally:
        network.set_fast(True)
    onnx.helper.set_model_props(
        graph, {METADATA_KEY: card.to_json(), "threshold": str(card.threshold)}
    )
    content = graph.SerializeToString()
    try:
        found = next(OpenVinoBackend(content, fast=False).run([probe_photo()], many=False))
    except RuntimeError as error:
        raise InputError("This model's ONNX form does not run at other sizes.") from error
    _check(expected, found)
    return content


def _trace(network: PixelNetwork) -> bytes:
    """Tracing takes seconds where `torch.export` takes a minute. The probe is of another size."""
    if not network.exportable:
        raise InputError(f"Only U-Nets have an ONNX form. Export this model as {MODEL_SUFFIX}.")
    free = {0: "images", 1: "height", 2: "width"}
    graph = io.BytesIO()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter(
                "ignore"
            )  # They guess at what the check against the source shows.
            torch.onnx.export(
                network,
                (torch.zeros(1, 67, 99, 3),),
                graph,  # type: ignore[arg-type]
                input_names=["pixels"],
                output_names=["probability"],
                dynamic_axes=dict(pixels=free, probability=free),
                opset_version=17,
                **(dict(dynamo=False) if torch.__version__ >= "2.5" else {}),  # type: ignore[arg-type]
            )
    except Exception as error:  # Any backbone may be inside.
        raise InputError(f"This model has no ONNX form: {str(error).splitlines()[0]}") from error
    return graph.getvalue()


@torch.no_grad()
def _answer(network: PixelNetwork) -> np.ndarray:
    return network(torch.from_numpy(probe_photo())[None])[0].numpy()


def _check(expected: np.ndarray, found: np.ndarray) -> None:
    if not agree(expected, found, FULL_PRECISION):
        raise InputError("The exported model differs from its source, so it was not written.")

"""What must be known of a model, besides its network, to use its output."""

import json
from dataclasses import asdict, dataclass, fields
from typing import Any

from crack_mm.errors import InputError

FORMAT = 1
METADATA_KEY = "crack_mm"


@dataclass(frozen=True)
class ModelCard:
    """Travels inside model files and ONNX files.

    Attributes:
        threshold: A pixel is crack where its probability is above this.
        tile, overlap: Larger images are cut into tiles; both are (rows, columns).
        scales, symmetries: The views of test-time augmentation; see `crack_mm.ops.views`.
        centrelines: Whether the labels were 1 px lines, so that the output's widths mean nothing.
    """

    name: str = ""
    trained_on: str | None = None
    threshold: float = 0.5
    tile: tuple[int, int] = (1536, 1536)
    overlap: tuple[int, int] = (128, 128)
    scales: tuple[float, ...] = (0.5, 0.75, 1.0, 1.25, 1.5)
    symmetries: tuple[int, ...] = (0,)
    centrelines: bool = False

    def to_json(self, **more: Any) -> str:
        return json.dumps(dict(format=FORMAT, **asdict(self), **more))

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "ModelCard":
        if stored["format"] > FORMAT:
            raise InputError("The model was written by a later crack_mm. Upgrade crack_mm.")
        values = {field.name: stored[field.name] for field in fields(cls)}
        return cls(**{k: tuple(v) if isinstance(v, list) else v for k, v in values.items()})  # type: ignore[arg-type]

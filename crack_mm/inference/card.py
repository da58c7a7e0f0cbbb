"""The model card: all that prediction needs to know of a training, as data."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from crack_mm.errors import InputError
from crack_mm.ops.geometry import SYMMETRIES
from crack_mm.ops.views import Scale

FORMAT = 2
CARD_KEY = "crack_mm"  # In a checkpoint's `meta`, and in the metadata of a model or ONNX file.


@dataclass(frozen=True)
class ModelCard:
    """Travels inside checkpoints, model files and ONNX files.

    Attributes:
        model: The network's config, less the threshold and the tiles.
        threshold: A pixel is crack where its probability is above this.
        tile, overlap: Larger images are cut into tiles; both are (rows, columns).
        zooms: Rows of (most megapixels, scales), for a model that is always shown several sizes.
        scales, symmetries: The views of test-time augmentation; see `crack_mm.ops.views`.
        centrelines: Whether the labels were 1 px lines, so that the output's widths mean nothing.
        photos: Checksums of the training photos, which no test may contain.
        lacks_encoder: Whether the file leaves out the published weights of a frozen encoder.
    """

    name: str = ""
    model: dict[str, Any] = field(default_factory=dict, repr=False)
    threshold: float = 0.5
    tile: tuple[int, int] = (1536, 1536)
    overlap: tuple[int, int] = (128, 128)
    zooms: Sequence[tuple[float, Sequence[float]]] = ()
    scales: Sequence[Scale] = (0.5, 0.75, 1.0, 1.25, 1.5)
    symmetries: Sequence[int] = (0,)
    centrelines: bool = False
    trained_on: str | None = None
    photos: Sequence[str] = field(default=(), repr=False)
    seed: int | None = None
    steps: int | None = None
    credits: str = field(default="", repr=False)
    lacks_encoder: bool = False

    def __post_init__(self) -> None:
        for name in ("tile", "overlap", "zooms", "scales", "symmetries", "photos"):
            object.__setattr__(self, name, _as_tuples(getattr(self, name)))
        factors = [f for s in self.scales for f in (s if isinstance(s, Sequence) else [s])]
        if not factors or min(factors) <= 0:
            raise InputError(f"tta_model.scales is {self.scales}. List positive factors.")
        if not all(len(row) == 2 and row[1] and min(row[1]) > 0 for row in self.zooms):
            raise InputError("model.test_cfg.zooms takes rows of (megapixels, positive scales).")
        if not self.symmetries or set(self.symmetries) - set(range(SYMMETRIES)):
            raise InputError(
                f"tta_model.symmetries is {self.symmetries}. List numbers from 0 to 7."
            )
        if not all(
            0 <= shared < side for shared, side in zip(self.overlap, self.tile, strict=True)
        ):
            raise InputError(
                f"model.test_cfg.crop_size is {self.tile}. Set its stride above 0 and at most that."
            )

    @classmethod
    def of(cls, segmentor: Any) -> "ModelCard":
        """What a built segmentor knows of itself. A head of two channels has no threshold."""
        card = cls(threshold=segmentor.decode_head.threshold or cls.threshold)
        return card.with_tiles(getattr(segmentor, "test_cfg", None))

    def with_tiles(self, test_cfg: Mapping[str, Any] | None) -> "ModelCard":
        if not test_cfg or test_cfg.get("mode") != "slide":
            return self
        (rows, columns), (down, across) = test_cfg["crop_size"], test_cfg["stride"]
        overlap, zooms = (rows - down, columns - across), test_cfg.get("zooms", ())
        return replace(self, tile=(rows, columns), overlap=overlap, zooms=zooms)

    def with_config(self, cfg: Mapping[str, Any]) -> "ModelCard":
        """The card with a config's network, tiles and views."""
        model = dict(cfg["model"])
        test_cfg = model.pop("test_cfg", None)
        if cfg.get("data_preprocessor"):
            model.setdefault("data_preprocessor", cfg["data_preprocessor"])
        if head := model.get("decode_head"):
            model["decode_head"] = {key: head[key] for key in head if key != "threshold"}
        tta = cfg.get("tta_model") or {}
        views = {name: tta[name] for name in ("scales", "symmetries") if name in tta}
        if views:
            views.setdefault("scales", [1.0])  # As `MultiScaleTTA` has it.
        credits = cfg.get("credits", self.credits)
        return replace(self, model=model, credits=credits, **views).with_tiles(test_cfg)

    def to_dict(self) -> dict[str, Any]:
        return dict(asdict(self), format=FORMAT)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "ModelCard":
        return cls(**{f.name: stored[f.name] for f in fields(cls) if f.name in stored})


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list | tuple) else value

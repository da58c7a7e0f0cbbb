"""Taking photos through prediction, measurement and drawing, and writing each one's files."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from crack_mm.errors import InputError
from crack_mm.inference.predictor import Predictor
from crack_mm.io.files import file_digest, write_text
from crack_mm.io.images import write_image
from crack_mm.io.maps import to_bytes
from crack_mm.io.sources import LARGE_PIXELS, Source
from crack_mm.measurement.assembly import MIN_CONFIDENCE, Assembler
from crack_mm.ops.bitmask import BitMask, row_bands
from crack_mm.ops.gaps import FRINGE, fill_gaps, with_fringe
from crack_mm.progress import map_ahead, progress_bar
from crack_mm.report.overlays import numbered_overlay
from crack_mm.survey.folder import Item, ResultFolder
from crack_mm.survey.masks import CENTRELINE_TAG, read_result
from crack_mm.survey.measuring import Measuring


@dataclass
class Job:
    """`failures` collects the message of each image that was refused, by its label."""

    predictor: Predictor
    folder: ResultFolder
    measuring: Measuring
    threshold: float
    save_maps: bool = False
    min_confidence: float = MIN_CONFIDENCE
    failures: dict[str, str] = field(default_factory=dict)

    def run(self, items: Sequence[Item]) -> None:
        """Does what is left to do. Headers come first, so that a refusal costs no time."""
        sizes = {}
        for item in items:
            if source := self._attempt(item, partial(Source, item.path)):
                sizes[item] = source.pixels, bool(source.raster) or source.pixels > LARGE_PIXELS
        done = {item for item in sizes if self.folder.read_record(item)}
        small = [item for item, (_, large) in sizes.items() if not large and item not in done]
        total = sum(pixels for pixels, _ in sizes.values())
        with progress_bar("Finding cracks", total) as self._advance:
            if small:  # With nothing left to do, the model is not even compiled.
                self._predict_together(small)
            for item, (pixels, large) in sizes.items():
                if item in done:
                    self._attempt(item, partial(self._refresh, item))
                    self._advance(pixels)
                elif large:
                    self._attempt(item, partial(self._predict_in_strips, item))

    def _attempt(self, item: Item, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except InputError as error:
            self.failures[item.label] = str(error)
            return None

    def _predict_together(self, items: Sequence[Item]) -> None:
        """Decoding, predicting and finishing each run ahead of the next, on their own threads."""
        waiting: deque[tuple[Item, list[Any], Source]] = deque()

        def decode(item: Item) -> tuple[Item, list[Any], Source] | None:
            return self._attempt(item, lambda: (item, item.stamp(), _opened(item)))

        def photos() -> Iterator[np.ndarray]:
            for item, stamp, source in filter(None, map_ahead(decode, items)):
                waiting.append((item, stamp, source))
                yield source.photo

        maps = self.predictor.pipeline.maps(photos())
        results = ((*waiting.popleft(), [probability]) for probability in maps)
        for _ in map_ahead(lambda result: self._save(*result), results):
            pass

    def _predict_in_strips(self, item: Item) -> None:
        stamp, source = item.stamp(), _opened(item)

        def read(rows: slice) -> np.ndarray:
            pixels, gaps = source.read(rows), _gaps(source, rows)
            return pixels if gaps is None else fill_gaps(pixels, gaps)

        self._save(item, stamp, source, self.predictor.pipeline.bands(source.shape, read))

    def _save(self, item: Item, stamp: list, source: Source, bands: Iterable[np.ndarray]) -> None:
        kinds = ["masks", "maps"] if self.save_maps else ["masks"]
        files = {kind: self.folder.path(kind, item, source.result_suffix) for kind in kinds}
        tags = {CENTRELINE_TAG: "true"} if self.predictor.card.centrelines else {}
        assembler, top = Assembler(source.shape, self.threshold), 0
        with ExitStack() as stack:
            write = {k: stack.enter_context(source.writer(path, tags)) for k, path in files.items()}
            for band in bands:
                rows = slice(top, top + len(band))
                gaps = _gaps(source, rows)
                top = rows.stop
                if gaps is not None:
                    band[gaps] = 0
                assembler.append(band, gaps)
                if self.save_maps:
                    write["maps"](to_bytes(band))
                self._advance(band.size)
            found = assembler.finish(self.min_confidence)
            for rows in row_bands(source.shape):
                write["masks"](found.mask[rows].view(np.uint8) * np.uint8(255))
        digest = file_digest(files["masks"])
        names = {kind: self._name(path) for kind, path in files.items()}
        record: dict[str, Any] = dict(source=stamp, files=names, backend=self.predictor.backend)
        record |= dict(ratings=found.ratings, strongest=found.strongest)
        self._measure(
            item, source, found.mask, record | dict(predicted_digest=digest, mask_digest=digest)
        )

    def _refresh(self, item: Item) -> None:
        """Measures a finished image again if its mask was corrected, or a setting has changed."""
        record = self.folder.read_record(item) or {}
        files = {kind: self.folder.root / name for kind, name in record["files"].items()}
        same_settings = record["measuring"] == json.loads(json.dumps(asdict(self.measuring)))
        digest = file_digest(files["masks"])
        if (
            same_settings
            and digest == record["mask_digest"]
            and all(map(Path.exists, files.values()))
        ):
            return
        source, saved = _opened(item), Source(files["masks"])
        if saved.shape != source.shape:
            raise InputError(
                f"{saved.path} is no longer the size of {item.path}. Mend or remove it."
            )
        self._measure(item, source, read_result(saved), record | dict(mask_digest=digest))

    def _measure(self, item: Item, source: Source, mask: BitMask, record: dict[str, Any]) -> None:
        has_widths, ratings = not self.predictor.card.centrelines, record.get("ratings", ())
        unit, cracks = self.measuring.measure(mask, source, has_widths, ratings)
        figures = [crack.figures for crack in cracks]
        overlay = self.folder.path("overlays", item, ".jpg")
        write_image(overlay, numbered_overlay(source.read, mask, figures))
        record["files"]["overlays"] = self._name(overlay)
        if source.georeference:
            from crack_mm.measurement.ground import to_geojson

            if features := to_geojson(cracks, source.georeference):
                path = self.folder.path("geojson", item, ".geojson")
                write_text(path, json.dumps(features))
                record["files"]["geojson"] = self._name(path)
        marked = sum(np.count_nonzero(mask[rows]) for rows in row_bands(source.shape))
        record |= dict(measuring=asdict(self.measuring), shape=source.shape, unit=unit)
        self.folder.write_record(item, record | dict(share=marked / source.pixels, cracks=figures))

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder.root).as_posix()


def _opened(item: Item) -> Source:
    """Decoded, unless it is read in strips."""
    source = Source(item.path)
    if not source.raster:
        source.read(slice(0))
    return source


def _gaps(source: Source, rows: slice) -> np.ndarray | None:
    top = max(0, rows.start - FRINGE)
    valid = source.valid(slice(top, min(rows.stop + FRINGE, source.shape[0])))
    return None if valid is None else with_fringe(valid)[rows.start - top : rows.stop - top]

"""Taking photos through the model, and on to their files."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from crack_mm.errors import InputError
from crack_mm.inference.predictor import Predictor
from crack_mm.io.files import as_text
from crack_mm.io.images import strip_writer
from crack_mm.io.maps import MAP_TAG, to_bytes
from crack_mm.io.photos import Photo
from crack_mm.io.sources import LARGE_PIXELS, Source
from crack_mm.measurement.assembly import Assembler
from crack_mm.measurement.measuring import Scene
from crack_mm.progress import map_ahead, progress_bar
from crack_mm.results import stored
from crack_mm.results.areas import Area
from crack_mm.results.folder import ResultFolder
from crack_mm.results.records import Prediction
from crack_mm.results.run import Entry, Run, from_url
from crack_mm.survey.finishing import Finisher


@dataclass
class Job:
    """`failures` collects the message of each image that was refused, by its label."""

    predictor: Predictor
    folder: ResultFolder
    run: Run
    failures: dict[str, str] = field(default_factory=dict)

    def do(self, entries: Sequence[Entry]) -> None:
        """Does what is left to do. Large images take their turn alone, for their memory."""
        self._finisher = Finisher(self.folder, self.run, _open_photo)
        sources = {e: self._attempt(e, partial(_source, e)) for e in entries if not e.is_missing}
        sizes = {entry: source.pixels for entry, source in sources.items() if source}
        large = {e for e, s in sources.items() if s and (s.in_strips or s.pixels > LARGE_PIXELS)}
        new = {entry for entry in sizes if not self._is_predicted(entry)}
        small = [
            entry for entry in entries if entry not in large and entry.label not in self.failures
        ]

        def refresh(entry: Entry) -> None:
            self._attempt(
                entry, lambda: self._finisher.finished(entry) or self._finisher.finish(entry)
            )
            self._advance(sizes.get(entry, 0))

        with progress_bar("Finding cracks", sum(sizes.values())) as self._advance:
            deque(map_ahead(refresh, [entry for entry in small if entry not in new]), maxlen=0)
            if new - large:  # With nothing left to do, the model is not even compiled.
                self._predict_together([entry for entry in small if entry in new])
            for entry in (entry for entry in entries if entry in large):
                if entry in new:
                    self._attempt(entry, partial(self._predict_in_strips, entry))
                else:
                    refresh(entry)

    def _is_predicted(self, entry: Entry) -> bool:
        prediction, settings = self.folder.prediction(entry), self.run.settings
        has_map = not settings.save_maps or self.folder.path("maps", entry).is_file()
        return bool(prediction and prediction.settings == settings and has_map)

    def _attempt(self, entry: Entry, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except InputError as error:
            message = str(error)
            if entry.paths:
                message = message.replace(str(from_url(entry.paths[0])), entry.label)
            self.failures[entry.label] = as_text(message)
            return None

    def _predict_together(self, entries: Sequence[Entry]) -> None:
        """Decoding, predicting and finishing each run ahead of the next, on their own threads."""
        waiting: deque[tuple[Entry, Scene]] = deque()

        def decode(entry: Entry) -> tuple[Entry, Scene] | None:
            return self._attempt(entry, lambda: (entry, _scene(entry)))

        def photos() -> Iterator[np.ndarray]:
            for entry, scene in filter(None, map_ahead(decode, entries)):
                waiting.append((entry, scene))
                yield scene.shown.filled()

        def save(result: tuple[Entry, Scene, list[np.ndarray]]) -> None:
            self._attempt(result[0], partial(self._save, *result))

        maps = self.predictor.pipeline.maps(photos())
        results = ((*waiting.popleft(), [probability]) for probability in maps)
        deque(map_ahead(save, results), maxlen=0)

    def _predict_in_strips(self, entry: Entry) -> None:
        scene = _scene(entry)
        self._save(
            entry, scene, self.predictor.pipeline.bands(scene.photo.shape, scene.shown.filled)
        )

    def _save(self, entry: Entry, scene: Scene, bands: Iterable[np.ndarray]) -> None:
        settings, shape = self.run.settings, scene.photo.shape
        assembler = Assembler(shape, settings.threshold)
        with ExitStack() as stack:
            if settings.save_maps:
                path, tags = self.folder.path("maps", entry), {MAP_TAG: "true"}
                write_map = stack.enter_context(strip_writer(path, shape, entry.georeference, tags))
            for band in scene.assemble(bands, assembler):
                if settings.save_maps:
                    write_map(to_bytes(band))
                self._advance(band.size)
        found = assembler.finish(settings.min_confidence)
        prediction = Prediction(
            mask=Area.of(found.mask),
            settings=settings,
            gaps=Area.of(assembler.no_data) if assembler.no_data.any() else None,
            markers=scene.markers,
            ratings=found.ratings,
            strongest=found.strongest,
            backend=self.predictor.backend,
            centrelines=self.predictor.card.centrelines,
        )
        stored.save_sealed(self.folder.path("predictions", entry), prediction)
        self._finisher.finish(entry, scene.photo)


def _source(entry: Entry) -> Source:
    return Source(from_url(entry.paths[0]))


def _scene(entry: Entry) -> Scene:
    return Scene.of(Photo.open(_source(entry)), bool(entry.measuring.marker_mm))


def _open_photo(entry: Entry) -> Photo | None:
    return None if entry.is_missing else Photo.open(_source(entry))

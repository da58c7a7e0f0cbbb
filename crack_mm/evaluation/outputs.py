"""What `--out` and `--show-dir` write."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmengine.dist import barrier, is_main_process
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from mmseg.structures import SegDataSample

from crack_mm.errors import InputError
from crack_mm.io.files import output_names, shelve
from crack_mm.io.images import write_image
from crack_mm.io.listing import results_folder_of
from crack_mm.io.maps import write_map
from crack_mm.io.photos import read_photo
from crack_mm.ops.predictions import crack_probability
from crack_mm.report.overlays import comparison


@HOOKS.register_module()
class SaveResultsHook(Hook):
    """Writes `masks/` and `maps/` below `out_dir`, and a picture of each image in `show_dir`."""

    def __init__(self, out_dir: str | None = None, show_dir: str | None = None) -> None:
        self.folders = {kind: Path(out_dir, kind) for kind in ("masks", "maps")} if out_dir else {}
        if show_dir:
            self.folders["pictures"] = Path(show_dir)
        self._names: dict[str, Path] = {}

    def before_test(self, runner: Runner) -> None:
        metrics = runner.cfg.test_evaluator
        metric = metrics[0] if isinstance(metrics, list) else metrics
        self.tolerance = metric.get("tolerance") or 0
        dataset = runner.test_dataloader.dataset
        infos = [dataset.get_data_info(index) for index in range(len(dataset))]
        photos = [info["img_path"] for info in infos]
        self._names = dict(zip(photos, output_names(list(map(Path, photos))), strict=True))
        inputs = [
            Path(info[key]) for info in infos for key in ("img_path", "seg_map_path") if key in info
        ]
        if hasattr(dataset, "audit"):
            inputs += [path for example in dataset.audit.catalog.examples for path in example.files]
        self._refuse_input_folders({path.parent for path in inputs})
        if is_main_process():
            self._set_earlier_files_aside(runner)
        barrier()

    def _set_earlier_files_aside(self, runner: Runner) -> None:
        targets: dict[Path, list[Path]] = defaultdict(list)
        for kind, folder in self.folders.items():
            root = folder if kind == "pictures" else folder.parent
            targets[root] += [folder / name for name in self._names.values()]
        for root, paths in targets.items():
            if shelf := shelve(root, paths):
                runner.logger.info(f"The files of an earlier run were moved to {shelf}.")

    def _refuse_input_folders(self, folders: set[Path]) -> None:
        taken = {folder.resolve() for folder in folders}
        for folder in self.folders.values():
            if results := results_folder_of(folder):
                raise InputError(f"{results} holds the results of `predict`. Write elsewhere.")
            for target in {folder / name.parent for name in self._names.values()}:
                if target.resolve() in taken:
                    raise InputError(f"{target} holds the data set's own files. Write elsewhere.")

    def after_test_iter(
        self,
        runner: Runner,
        batch_idx: int,
        data_batch: Any = None,
        outputs: Sequence[SegDataSample] = (),
    ) -> None:
        for sample in outputs:
            name = self._names[sample.img_path]
            mask = sample.pred_sem_seg.data[0].bool().cpu().numpy()
            if "masks" in self.folders:
                probability = crack_probability(sample.seg_logits.data).cpu().numpy()
                write_image(self.folders["masks"] / name, mask)
                write_map(self.folders["maps"] / name, probability)
            if "pictures" in self.folders:
                target = sample.gt_sem_seg.data[0].byte().cpu().numpy()
                photo = read_photo(Path(sample.img_path))
                picture = comparison(photo, mask, target, self.tolerance)
                write_image(self.folders["pictures"] / name, picture)

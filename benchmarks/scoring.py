"""The scorer against loops over thresholds and against pyEdgeEval, and the whole `score` command.

python benchmarks/scoring.py MAPS LABELS

The `boundary` part runs only if pyEdgeEval is installed. It is under the GPL, and no dependency.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from measuring import link_copies, print_machine, run_python, seconds
from scipy.ndimage import binary_dilation
from skimage.morphology import disk, thin

from crack_mm.catalog.examples import Settings
from crack_mm.evaluation.saved_maps import labels_in_folder
from crack_mm.evaluation.scorer import Scorer
from crack_mm.io.maps import read_map
from crack_mm.ops.counts import dilate

Pairs = list[tuple[np.ndarray, np.ndarray]]


def loop(scores: np.ndarray, target: np.ndarray, grow: Callable) -> np.ndarray:
    """`relaxed` counts, one threshold after another."""
    probability, label = scores / 255, target == 1
    near_label = grow(label)
    counts = []
    for threshold in np.arange(1, 100) / 100:
        mask = probability > threshold
        parts = (mask & near_label, mask, label & grow(mask), label)
        counts.append([np.count_nonzero(part) for part in parts])
    return np.array(counts)


def timed(count: Callable, pairs: Pairs) -> tuple[list, float]:
    """The counts of each pair, and the mean seconds for one."""
    count(*pairs[0])
    counts: list = []
    return counts, seconds(lambda: counts.extend(count(*pair) for pair in pairs)) / len(pairs)


def ours(scorer: Scorer) -> Callable:
    return lambda scores, target: scorer.count(scores, target, scores > 127)


def compare_relaxed(pairs: Pairs) -> None:
    images, our_time = timed(ours(Scorer("relaxed", 2)), pairs)
    print(f"relaxed, 2 px, with AIU and exact scores: {our_time * 1e3:.2f} ms an image")
    growers = {
        "SciPy": partial(binary_dilation, structure=disk(2)),
        "OpenCV": partial(dilate, radius=2),
    }
    for name, grow in growers.items():
        counts, their_time = timed(partial(loop, grow=grow), pairs)
        np.testing.assert_array_equal(counts, [image.matched for image in images])
        print(f"  a loop with {name}: {their_time * 1e3:.0f} ms, ratio {their_time / our_time:.0f}")


def py_edge_eval(scores: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The peer's suppression, thinning and matching, called as FPHBN's scripts call the originals.

    Its `fast_nms` would blur the map first, which FPHBN does not.
    """
    from pyEdgeEval._lib import nms
    from pyEdgeEval.common.binary_label import evaluate_boundaries_threshold
    from pyEdgeEval.preprocess.nms.toolbox import conv_tri, grad2

    dx, dy = grad2(conv_tri(scores / 255, 4))
    (dxx, _), (dxy, dyy) = grad2(dx), grad2(dy)
    angles = np.arctan(dyy * np.sign(-dxy) / (dxx + 1e-5)) % np.pi
    ridges = nms(scores / 255, angles, r=2, s=5, m=1.01)
    found, labelled, hits, predicted = evaluate_boundaries_threshold(
        np.arange(1, 100) / 100, ridges, thin(target == 1)
    )
    return np.stack([hits, predicted, found, labelled], axis=1)


def compare_boundary(pairs: Pairs) -> None:
    scorer = Scorer("boundary")
    images, our_time = timed(ours(scorer), pairs)
    counts, their_time = timed(py_edge_eval, pairs)
    counts, f1 = np.array(counts), scorer.protocol.f1
    ods, ois = f1(counts.sum(0)).max(), f1(counts[range(len(pairs)), f1(counts).argmax(1)].sum(0))
    result = scorer.summarise(images)
    print(f"boundary: {our_time:.3f} s an image, ODS {result['ODS']:.4f}, OIS {result['OIS']:.4f}")
    print(
        f"  pyEdgeEval: {their_time:.2f} s, ODS {ods:.4f}, OIS {ois:.4f}, "
        f"ratio {their_time / our_time:.0f}"
    )


def time_command(maps: Path, labels: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for copies in (1, 10):
            folders = [Path(scratch, f"{kind}{copies}") for kind in ("maps", "labels")]
            for source, folder in zip((maps, labels), folders, strict=True):
                link_copies(source, folder, copies)
            elapsed, peak = run_python("-m", "crack_mm", "score", *folders)
            print(f"score, {len(list(folders[0].iterdir()))} pairs: {elapsed:.2f} s, {peak:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--images", type=int, default=20, help="how many to compare on")
    args = parser.parse_args()
    print_machine()
    time_command(args.maps, args.labels)
    labels = list(labels_in_folder(args.labels, Settings()).values())
    spread = labels[:: max(1, len(labels) // args.images)][: args.images]
    pairs = [(read_map(args.maps / label.name), label.read()) for label in spread]
    compare_relaxed(pairs)
    if find_spec("pyEdgeEval"):
        compare_boundary(pairs)


if __name__ == "__main__":
    main()

"""The whole `predict` command on 12-megapixel JPEGs, against the peer's bare network.

python benchmarks/large_photos.py PHOTO_FOLDER [--model NAME] [--photos N] [--geotiff]

The JPEGs are mosaics of the folder's photos. The peer is segmentation_models.pytorch's ResNet-34
U-Net under the same back end, on tiles that are already in memory and do not overlap.
"""

import argparse
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from contenders import peer
from measuring import print_machine, seconds
from PIL import Image
from survey import predict, write_geotiff

from crack_mm.io.formats import is_image
from crack_mm.io.listing import list_files
from crack_mm.io.photos import read_photo

ROWS, COLUMNS = 3000, 4000
PEER_TILE = 512


def mosaic(photos: list[np.ndarray], first: int) -> np.ndarray:
    """Of photos of one size, from the `first` on."""
    height, width = photos[0].shape[:2]
    endless = islice(cycle(photos), first, None)
    across = -(-COLUMNS // width)
    strips = [np.hstack(list(islice(endless, across))) for _ in range(-(-ROWS // height))]
    return np.vstack(strips)[:ROWS, :COLUMNS]


def time_peer(photo: np.ndarray) -> tuple[float, str]:
    """Seconds for as many pixels as `photo` has."""
    run, backend = peer("peer-resnet34", "fast")
    tiles = [photo[:PEER_TILE, :PEER_TILE]] * 46
    list(run(tiles[:4]))
    taken = seconds(lambda: list(run(tiles)), 3)
    return taken * ROWS * COLUMNS / (len(tiles) * PEER_TILE**2), backend


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="general")
    parser.add_argument("--photos", type=int, default=20)
    parser.add_argument("--geotiff", action="store_true", help="also a GeoTIFF of 20,000 px")
    args = parser.parse_args()
    print_machine()
    paths = list(filter(is_image, list_files(args.folder)))
    photos = list(map(read_photo, paths))
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "in").mkdir()
        for number in range(args.photos):
            Image.fromarray(mosaic(photos, number)).save(work / f"in/{number}.jpg", quality=92)
        small = work / "small.jpg"
        Image.fromarray(photos[0][:320, :480]).save(small)
        predict(small, args.model, work)  # Fills the cache.
        taken, peak = predict(small, args.model, work)
        print(f"One photo of 480x320, from a warm start: {taken:.1f} s, {peak:.0f} MB")
        taken, peak = predict(work / "in", args.model, work)
        ours, (theirs, backend) = taken / args.photos, time_peer(mosaic(photos, 0))
        print(f"{args.photos} photos of 12 megapixels: {ours:.2f} s each, {peak:.0f} MB")
        print(f"The peer's bare network in {backend}: {theirs:.2f} s; ratio {theirs / ours:.2f}")
        if args.geotiff:
            block = np.vstack([mosaic(photos, 0), mosaic(photos, 1)])[:COLUMNS]
            taken, peak = predict(write_geotiff(work / "a.tif", block, 20_000), args.model, work)
            print(f"A GeoTIFF of 20,000 px: {taken:.0f} s, {peak:.0f} MB")


if __name__ == "__main__":
    main()

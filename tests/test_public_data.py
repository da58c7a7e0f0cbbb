import shutil

import numpy as np
import pytest
from PIL import Image

from crack_mm.catalog.benchmarks import recognise_benchmark
from crack_mm.errors import InputError
from tests.layouts import FOLDERS, assert_same, save, targets, write_benchmark, write_cfd
from tests.runs import CONFIGS, read

SMALL = [
    "--cfg-options",
    "model.backbone.model_name=efficientnet_b0",
    "model.backbone.pretrained=False",
    "model.decode_head.filters=[8,16,24,32,48]",
    "model.decode_head.residual_blocks=1",
]
TWO_STEPS = [
    "train_cfg.max_epochs=1",
    "train_dataloader.dataset.indices=16",
    "train_dataloader.dataset.pipeline.2.size=32",
]


@pytest.fixture(scope="module")
def cfd(tmp_path_factory):
    root = tmp_path_factory.mktemp("cfd")
    return root, write_cfd(root)


@pytest.mark.parametrize("layout", ["mat", "png"])
def test_both_cfd_layouts_give_the_split_and_the_targets(cfd, layout):
    root, truth = cfd
    train = {name: mask for name, mask in truth.items() if name <= "072" and name != "042"}
    assert_same(targets(root / layout, "train", "CFD"), train)
    assert_same(
        targets(root / layout, "test", "CFD"), {n: m for n, m in truth.items() if n > "072"}
    )


@pytest.mark.parametrize("name", FOLDERS)
def test_a_download_is_recognised_and_read_in_place(tmp_path, name):
    truth = write_benchmark(tmp_path, name)
    if name == "Stone331":
        truth = {stem: np.where(np.arange(56) < 30, mask, 255) for stem, mask in truth.items()}
    assert recognise_benchmark(tmp_path) == name
    split = "train" if name == "CrackTree260" else "test"
    assert_same(targets(tmp_path, split, name, allow_partial=True), truth)


def test_a_benchmark_with_files_missing_is_refused(cfd, tmp_path):
    shutil.copytree(cfd[0] / "png", tmp_path, dirs_exist_ok=True)
    (tmp_path / "seg_gt/100.png").unlink()
    with pytest.raises(InputError, match=r"100\.jpg has no label"):
        targets(tmp_path, "test", "CFD")
    (tmp_path / "cfd_image/100.jpg").unlink()
    with pytest.raises(InputError, match="45 pairs, not 46"):
        targets(tmp_path, "test", "CFD")


def test_missing_data_says_where_it_was_sought_and_how_to_get_it(cli, tmp_path):
    message = cli("train", CONFIGS / "effb5_cfd.py", *SMALL, fails=True)
    assert str(tmp_path / "data" / "CFD") in message
    assert "github.com/cuilimeng/CrackForest-dataset" in message


def test_the_cfd_config_trains_and_tests(cli, cfd):
    shared = ["--data-root", cfd[0] / "mat", "--work-dir", "w", *SMALL]
    cli("train", CONFIGS / "effb5_cfd.py", *shared, *TWO_STEPS)
    two = "test_dataloader.dataset.indices=2"
    cli(
        "test", CONFIGS / "effb5_cfd.py", "w/epoch_1.pth", "--tta", "--json", "r.json", *shared, two
    )
    result = read("r.json")
    assert (result["steps"], result["tolerance"], result["dataset"]) == (
        2,
        2,
        "CFD (partial: 2 of 46)",
    )


@pytest.mark.parametrize(
    ("config", "trained_on", "flags", "tested_on"),
    [
        ("effb5_deepcrack", "DeepCrack-DB", [], "DeepCrack-DB"),
        ("effb5_ct260", "CrackTree260", ["--dataset=crkwh100"], "CRKWH100"),
        ("effb5_crack500", "CRACK500", [], "CRACK500"),
    ],
)
def test_the_other_configs_train_and_test(cli, tmp_path, config, trained_on, flags, tested_on):
    for name in {trained_on, tested_on}:
        write_benchmark(tmp_path / "data" / name, name)
    shared = ["--allow-partial", "--work-dir", "w", *SMALL]
    cli("train", CONFIGS / f"{config}.py", *shared, *TWO_STEPS)
    cli(
        "test",
        CONFIGS / f"{config}.py",
        "w/epoch_1.pth",
        *flags,
        "--backend=torch",
        "--json",
        "r.json",
        *shared,
    )
    result = read("r.json")
    assert result["trained_on"].startswith(f"{trained_on} (partial: 2 of")
    assert result["dataset"].startswith(f"{tested_on} (partial: 2 of")


@pytest.mark.parametrize("name", ["CrackLS315", "GAPs384", "Cracktree200", "DeepCrack-DB"])
def test_a_flag_tests_a_model_on_another_set(cli, tmp_path, trained, name):
    write_benchmark(tmp_path / "data" / name, name)
    flags = ["--dataset", name, "--allow-partial", "--json", "r.json"]
    cli("test", trained.with_name("tiny.py"), trained, *flags)
    result = read("r.json")
    assert result["dataset"].startswith(name)
    assert result["tolerance"] == (0 if name == "DeepCrack-DB" else 2)


def test_labels_outside_the_stone_change_no_score(cli, tmp_path, trained):
    def scores():
        flags = ["--data-root", "data", "--allow-partial", "--tta", "--json", "r.json", *SMALL]
        cli("test", CONFIGS / "effb5_ct260.py", trained, "--dataset=stone331", *flags)
        return read("r.json")

    def invert(columns):
        for path in tmp_path.glob("data/*/Stone331_gt/*"):
            label = np.array(Image.open(path))
            label[:, columns] = 255 - label[:, columns]
            save(path, label)

    write_benchmark(tmp_path / "data", "Stone331")
    before = scores()
    invert(slice(30, 40))
    assert scores() == before
    invert(slice(28, 30))
    assert scores()["AIU"] != before["AIU"]

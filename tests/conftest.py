import ast
import gc
import os
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

from crack_mm.cli import main
from crack_mm.io.encoder import FILE, REPOSITORY, REVISION
from crack_mm.io.work_dir import last_checkpoint
from crack_mm.synthetic.pavement import write_data_set
from tests.runs import TINY, TINY_AIFT, forget_runners
from tests.surveys import use_ink

os.environ.setdefault("OMP_NUM_THREADS", "1")  # The tests run side by side instead.
HUB = Path(os.environ.get("HF_HOME", Path.home() / ".cache/huggingface"), "hub")
os.environ["HF_HUB_OFFLINE"] = "1"  # No test may download, or find weights in a cache.
os.environ["HF_HUB_CACHE"] = str(Path(__file__).with_name("no_weights"))
os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp()  # Nor a compiled graph.
gc.set_threshold(50_000)  # As the command does.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def configs_without_layout():
    """Laying out configs would take a tenth of the tests' time. Child processes still do it."""

    def check_syntax(text, **style):
        ast.parse(text)
        return text, False

    with mock.patch("yapf.yapflib.yapf_api.FormatCode", check_syntax):
        yield


@pytest.fixture
def float32_cpu(monkeypatch):
    """Keeps tight tolerances true on a CPU that has bfloat16."""
    monkeypatch.setattr("crack_mm.precision.has_native_bfloat16", lambda _: False)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs `crack-mm` in this process. Returns its output, or with `fails` its error message."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        forget_runners()
        code = main(list(map(str, arguments)))
        output = capsys.readouterr()
        assert bool(code) == fails, output.err
        assert "--traceback" not in output.err
        return output.err if fails else output.out

    return run


@pytest.fixture(scope="session")
def own_data(tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    write_data_set(root, {"train": 2, "val": 2, "test": 5}, shape=(48, 70))
    return root


@pytest.fixture(scope="session")
def trained(tmp_path_factory, own_data):
    """The checkpoint of a tiny model that has learnt enough to give uneven scores."""
    work = tmp_path_factory.mktemp("trained")
    forget_runners()
    options = ["--cfg-options", "train_cfg.max_epochs=20", "default_hooks.checkpoint.interval=20"]
    assert not main(["train", str(TINY), f"--data-root={own_data}", f"--work-dir={work}", *options])
    return work / "epoch_20.pth"


@pytest.fixture(scope="session")
def trained_aift(tmp_path_factory, own_data):
    work = tmp_path_factory.mktemp("aift")
    forget_runners()
    assert not main(
        ["train", str(TINY_AIFT), f"--data-root={own_data}/train/images", f"--work-dir={work}"]
    )
    return last_checkpoint(work)


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "crack_mm"


@pytest.fixture(scope="session")
def real_data():
    if "CRACK_MM_DATA" not in os.environ:
        pytest.skip("CRACK_MM_DATA names no folder of real data")
    return Path(os.environ["CRACK_MM_DATA"]).resolve()


@pytest.fixture
def encoder(monkeypatch):
    """The general model's real encoder, which `make install` fetches."""
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(REPOSITORY, FILE, HUB, REVISION)
    if not isinstance(path, str):
        pytest.skip("`crack-mm fetch` has not fetched the general model's encoder")
    monkeypatch.setattr("crack_mm.io.encoder._download", lambda again: Path(path))
    return Path(path)


@pytest.fixture
def survey(cli, monkeypatch):
    """Runs `predict` into `out`, with a model that marks whatever is dark."""
    use_ink(monkeypatch)
    return lambda *arguments, **expected: cli("predict", *arguments, "--out=out", **expected)

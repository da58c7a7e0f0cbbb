"""A setting takes effect or stops the run."""

import ast
import re
from pathlib import Path

import pytest
from mmengine.config import Config

from crack_mm.cli import main
from crack_mm.engine.config import adopt, load_config
from crack_mm.engine.resolve import Flags, resolve
from crack_mm.engine.runner import CrackRunner
from crack_mm.errors import InputError
from crack_mm.inference.files import read_model
from tests.layouts import write_benchmark
from tests.runs import CONFIGS, REPO, TINY, TINY_SMALL, child, read, resolved

QUICK = "crack_mm::crack/effb0_cfd_quick.py"
EVERY_STEP = "default_hooks.logger.interval=1"


@pytest.fixture
def train(cli, own_data):
    def run(*options, config=TINY_SMALL, flags=(), **expectation):
        shared = ["--data-root", own_data, "--work-dir=w", *flags, "--cfg-options", EVERY_STEP]
        return cli("train", config, *shared, *options, **expectation)

    return run


def rates(log):
    return [float(rate) for rate in re.findall(r"\(train\).* lr: (\S+)", log)]


@pytest.mark.parametrize("name", ["optim_wrapper.optimizer.lr", "param_scheduler.0.eta_max"])
def test_the_rate_is_the_peak_of_the_cycle(train, name):
    assert max(rates(train(f"{name}=0.007", "train_cfg.max_epochs=5"))) == pytest.approx(0.007)


def test_the_last_rate_that_is_set_wins_under_either_name(tmp_path):
    peak = "param_scheduler = [dict(_base_.param_scheduler[0], eta_max=0.3)]"
    path = child(tmp_path, QUICK, peak)
    assert resolved(path).optim_wrapper.optimizer.lr == 0.3
    cfg = resolved(path, {"optim_wrapper.optimizer.lr": 0.2})
    assert (cfg.optim_wrapper.optimizer.lr, cfg.param_scheduler[0].get("eta_max")) == (0.2, None)
    with pytest.raises(InputError, match="differ"):
        resolved(QUICK, {"optim_wrapper.optimizer.lr": 0.2, "param_scheduler.0.eta_max": 0.1})


def test_a_resumed_schedule_fits_the_new_length_and_rate(train):
    longer = "train_cfg.max_epochs=4", "optim_wrapper.optimizer.lr=0.002"
    unbroken = rates(train(*longer))
    train()
    assert rates(train(*longer, flags=["--resume"])) == unbroken[4:]


@pytest.mark.parametrize("steps", [1, 10])
def test_a_cycle_of_a_few_steps_trains(train, steps):
    short = [f"train_cfg.max_iters={steps}", "crop_size=32", "train_dataloader.num_workers=0"]
    assert len(rates(train(*short, config="custom_starter"))) == steps


@pytest.mark.parametrize(
    "option", ["model.backbone.in_channels=3", "model.backbone.model_name=efficientnet_b1"]
)
def test_a_network_that_the_loaded_weights_do_not_fit_is_refused(train, option):
    assert "load_from=None" in train(option, config="custom_starter", fails=True)


def test_tiles_reach_the_card_of_a_fine_tuning_or_are_refused(train):
    assert "stride" in train("model.test_cfg.crop_size=(64,96)", fails=True)
    train("model.test_cfg.crop_size=(64,96)", "model.test_cfg.stride=(48,64)")
    card = read_model(Path("w/epoch_2.pth"))[1]
    assert (card.tile, card.overlap) == ((64, 96), (16, 32))


@pytest.mark.parametrize(
    ("text", "options", "size"),
    [
        ("# The train_pipeline stays as it is.", {}, 160),
        ("", {"train_pipeline.2.size": 64}, 64),
        ("crop_size = 96", {"train_pipeline.2.size": 64}, 64),
        ("crop_size = 96", {"train_dataloader.dataset.pipeline.2.size": 64}, 64),
        ("_base_.train_dataloader.dataset.pipeline[2].size = 96", {}, 96),
        ("_base_.train_dataloader.dataset.pipeline[2].size = 96", {"crop_size": 64}, 64),
        ("train_pipeline = [{}, {}, dict(size=72)]  # Not the loader's pipeline.", {}, 72),
    ],
)
def test_the_last_word_on_the_pipeline_counts(tmp_path, text, options, size):
    cfg = resolved(child(tmp_path, QUICK, text), options)
    assert cfg.train_dataloader.dataset.pipeline[2].size == size


def test_a_changed_test_pipeline_reaches_validation_and_testing():
    cfg = resolved("custom", {"test_pipeline.1.cache": True})
    assert cfg.val_dataloader.dataset.pipeline[1].cache
    assert cfg.test_dataloader.dataset.pipeline[1].cache


@pytest.mark.parametrize("name", ["batch_size", "train_dataloader.batch_size"])
@pytest.mark.parametrize("size", [4, 8])
def test_the_command_lines_batch_wins(tmp_path, name, size):
    path = child(tmp_path, QUICK, "batch_size = 16")
    assert resolved(path, {name: size}).train_dataloader.batch_size == size


def test_a_childs_batch_wins_and_a_base_without_loaders_counts(tmp_path):
    (tmp_path / "part.py").write_text("batch_size = 16")
    first = child(tmp_path, [QUICK, "part.py"])
    second = child(tmp_path, "child.py", "train_dataloader = dict(batch_size=2)", "grandchild")
    assert [resolved(path).train_dataloader.batch_size for path in (first, second)] == [16, 2]


def test_settings_reach_the_data_sets_of_a_work_folders_config(trained):
    options = {"dataset_settings.holdout": 0.5}
    dataset = resolved(trained.with_name("tiny.py"), options).train_dataloader.dataset
    assert dataset.holdout == 0.5


def test_a_config_from_the_stock_loader_is_read_as_by_ours(tmp_path):
    path = child(tmp_path, str(CONFIGS / "demo.py"), "batch_size = 16")
    options = {"train_dataloader.batch_size": 2, "train_pipeline.3.type": "RandomCamera"}
    stock = Config.fromfile(path)
    stock.merge_from_dict(options)
    assert adopt(stock).train_dataloader == load_config(path, options).train_dataloader


def test_resolving_leaves_the_loaded_config_and_its_model_alone():
    loaded = load_config(Path("lite_cfd"))
    before = loaded.to_dict()
    for flags in (Flags("train"), Flags("test", checkpoint="starter", tta=True, out_dir="o")):
        assert resolve(loaded, flags).model == before["model"]
    assert loaded.to_dict() == before


@pytest.mark.parametrize(
    ("text", "shares"),
    [
        ("custom_hooks = [dict(type='EMAHook')]", [0.15]),
        ("custom_hooks = [dict(type='FreezeNormsHook', share=0.05)]", [0.05]),
        ("default_hooks = dict(norms=None)", []),
    ],
)
def test_a_childs_hooks_leave_the_recipes_own_in_place(cli, own_data, tmp_path, text, shares):
    path = child(tmp_path, str(TINY_SMALL), text)
    cfg = resolved(path, stage="train", data=dict(data_root=str(own_data)))
    hooks = CrackRunner.from_resolved(cfg).hooks
    assert [hook.share for hook in hooks if hasattr(hook, "share")] == shares
    assert "ThresholdHook" in [type(hook).__name__ for hook in hooks]


def test_a_users_config_in_the_work_folder_is_untouched(train):
    Path("w").mkdir()
    mine = child("w", str(TINY_SMALL), "train_cfg = dict(max_epochs=1)", "mine")
    text = mine.read_text()
    for config in (mine, child(".", "w/mine.py", name="mine")):
        train(config=config)
        assert mine.read_text() == text
    assert sorted(path.name for path in Path("w").glob("*.py")) == ["mine.py", "mine_as_run.py"]


@pytest.mark.parametrize("loss", ["CrossEntropyLoss", "DiceLoss", "OhemCrossEntropy"])
def test_a_loss_that_cannot_train_one_channel_is_refused(train, loss):
    assert "use_sigmoid=True" in train(f"model.decode_head.loss_decode.type={loss}", fails=True)


def test_cross_entropy_with_a_sigmoid_trains(train):
    loss = "model.decode_head.loss_decode"
    assert "loss_ce" in train(f"{loss}.type=CrossEntropyLoss", f"{loss}.use_sigmoid=True")


def test_flags_that_could_change_nothing_stop_the_run(train):
    assert "--amp" in train("model.fast=False", flags=["--amp"], fails=True)


def test_a_test_set_is_not_taken_for_crack_free_photos(cli):
    write_benchmark(Path("GAPs384"), "GAPs384")
    assert "holds GAPs384" in cli("train", "aift_gaps384", "--data-root=GAPs384", fails=True)


def test_no_model_is_tested_on_photos_that_it_trained_on(cli, own_data, trained):
    Path("d").mkdir()
    Path("d/test").symlink_to(own_data / "train")
    cli("export", trained, "m.safetensors")
    for model in (trained, "m.safetensors"):
        assert "trained on 2 of" in cli("test", TINY, model, "--data-root=d", fails=True)


def test_tests_with_other_views_get_rows_of_their_own(cli, own_data, trained):
    flags = [TINY, trained, "--data-root", own_data, "--tta", "--backend=torch", "--json"]
    cli("test", *flags, "r/a.json")
    cli("test", *flags, "r/b.json", "--cfg-options", "tta_model.symmetries=[0,4]")
    table = cli("table", "r")
    assert "| x0.75, x1 |" in table
    assert "| x0.75, x1; symmetries 0, 4 |" in table
    assert read("r/a.json")["ODS"] != read("r/b.json")["ODS"]


@pytest.mark.parametrize(
    "fault", [TypeError("f() got an unexpected keyword argument 'colour'"), KeyError("length")]
)
def test_a_fault_of_ours_is_not_blamed_on_the_config(cli, own_data, monkeypatch, capsys, fault):
    def fail(_):
        raise fault

    monkeypatch.setattr(CrackRunner, "train", fail)
    command = ["train", str(TINY_SMALL), f"--data-root={own_data}"]
    assert main(command) == 1
    message = capsys.readouterr().err
    assert "--traceback" in message
    assert "config" not in message.splitlines()[-1] + message.splitlines()[-2]
    with pytest.raises(type(fault)):
        main([*command, "--traceback"])


def test_no_shipped_config_edits_a_pipeline_by_index():
    for path in REPO.glob("configs/**/*.py"):
        assert not re.search(r"(pipeline|steps)(\[\d|\.insert)", path.read_text()), path


def test_only_compat_reaches_for_other_objects_private_names():
    allowed = {"self", "cls", "super()", "torch", "torch._utils"}
    found = {
        path.name
        for path in REPO.glob("crack_mm/**/*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr)
        if ast.unparse(node.value) not in allowed
    }
    assert found == {"compat.py"}

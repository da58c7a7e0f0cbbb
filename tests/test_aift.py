from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine.optim import OptimWrapperDict, build_optim_wrapper
from mmseg.registry import DATASETS
from PIL import Image

from crack_mm import precision
from crack_mm.engine.config import load_config
from crack_mm.io.weights import read_checkpoint
from crack_mm.models import LogLikelihoodLoss, WassersteinLoss
from crack_mm.ops.patches import map_patches
from crack_mm.ops.spectra import jeffrey_divergence, spectrum
from crack_mm.synthetic.pavement import cracked_pavement
from tests.layouts import save, write_benchmark
from tests.runs import REPO, TINY_AIFT, build_model, read

pytestmark = pytest.mark.usefixtures("float32_cpu")
CONFIGS = REPO / "configs" / "aift"
SMALL = [
    "--cfg-options",
    "train_dataloader.num_workers=0",
    "train_dataloader.batch_size=8",
    "train_dataloader.dataset.patch_size=32",
    "train_dataloader.dataset.margin=0",
    "train_dataloader.dataset.indices=16",
    "train_cfg.critic_steps=2",
]


def sound_photo(seed, shape=(64, 80)):
    return cracked_pavement(np.random.default_rng(seed), shape, cracks=0)[0]


def patches(count=16):
    photos = np.array([sound_photo(seed, (32, 32)) for seed in range(count)])
    return dict(inputs=torch.from_numpy(photos).permute(0, 3, 1, 2))


def optimisers(model, lr=1e-4):
    return build_optim_wrapper(
        model, load_config(TINY_AIFT, {"optim_wrapper.optimizer.lr": lr}).optim_wrapper
    )


@pytest.fixture
def sound(tmp_path):
    for seed in range(2):
        save(tmp_path / f"data/crack_free/{seed}.png", sound_photo(seed))


def test_the_spectrum_is_the_centred_log_magnitude_of_each_patch():
    x = torch.rand(2, 1, 8, 8) * 2 - 1
    expected = np.log1p(np.abs(np.fft.fftshift(np.fft.fft2(x[1, 0].numpy() + 1))))
    with torch.autocast("cpu", torch.bfloat16):
        np.testing.assert_allclose((spectrum(x)[1, 0] + 1) / 2 * np.log(129), expected, atol=1e-5)
    moved = x.roll(3, -1)
    torch.testing.assert_close(spectrum(moved), spectrum(x))


def test_the_divergence_is_jeffreys():
    divergence = jeffrey_divergence(torch.tensor([0.25, 0.5]).bfloat16(), torch.tensor([0.75, 0.5]))
    assert divergence.tolist() == pytest.approx([0.25 * np.log(0.5) + 0.75 * np.log(1.5), 0])


@pytest.mark.parametrize("shape", [(7, 9), (64, 64), (50, 131)])
def test_patches_blend_without_seams(shape):
    images = torch.rand(2, 1, *shape)
    torch.testing.assert_close(map_patches(images, lambda patch: patch, 32), images)
    levels = map_patches(images, lambda patch: torch.rand_like(patch[..., :1, :1]) + 0 * patch, 32)
    assert max(levels.diff(dim=axis).abs().max() for axis in (2, 3)) < 0.1


def test_the_adversarial_losses_have_their_formulas():
    def critic(samples):  # Its gradient has norm 4 everywhere.
        return 2 * samples.sum((1, 2, 3))

    real, fake = torch.full((3, 1, 2, 2), 0.25), torch.zeros(3, 1, 2, 2)
    assert WassersteinLoss().for_critic(critic, real, fake) == pytest.approx(-2 + 10 * 3**2)
    assert WassersteinLoss().for_generator(critic, real) == -2
    likelihood = -np.log(1 / (1 + np.exp(-2)))
    assert LogLikelihoodLoss().for_critic(critic, real, fake) == pytest.approx(
        likelihood + np.log(2)
    )
    assert LogLikelihoodLoss().for_generator(critic, real) == pytest.approx(likelihood)


def test_both_directions_train_every_weight_of_one_generator():
    model = build_model(TINY_AIFT).train()
    for generated in model.generate(*model.given(patches())):
        gradients = torch.autograd.grad(generated.square().sum(), model.generator.parameters())
        assert all(gradient.any() for gradient in gradients)


def test_reconstruction_error_falls_in_both_directions():
    torch.manual_seed(0)
    model = build_model(TINY_AIFT, adversarial_loss=None).train()
    wrappers, data = optimisers(model, 3e-3), patches()

    def errors():
        given = model.given(data)
        return [(a - b).square().mean() for a, b in zip(given, model.generate(*given), strict=True)]

    before = errors()
    for _ in range(60):
        model.train_step(data, wrappers)
    assert all(after < first / 4 for after, first in zip(errors(), before, strict=True))


@pytest.mark.parametrize("loss", ["WassersteinLoss", "LogLikelihoodLoss"])
def test_both_critics_learn_and_both_teach_the_generator(loss):
    torch.manual_seed(0)
    model = build_model(
        TINY_AIFT, adversarial_loss=dict(type=loss, _delete_=True), reconstruction_weight=0
    ).train()
    wrappers, data = optimisers(model, 3e-3), patches()

    @torch.no_grad()
    def gaps():
        given = model.given(data)
        terms = zip(
            (model.image_critic, model.frequency_critic), given, model.generate(*given), strict=True
        )
        return torch.stack(
            [critic(real).mean() - critic(fake).mean() for critic, real, fake in terms]
        )

    untrained = gaps()
    for _ in range(30):
        model.train_step(data, OptimWrapperDict(**{name: wrappers[name] for name in model.critics}))
    told_apart = gaps()
    assert (told_apart > untrained.abs() + 0.3).all()
    for name in model.critics:
        wrappers[name].param_groups[0]["lr"] = 0
    for _ in range(10):
        model.train_step(data, wrappers)
    assert (gaps() < told_apart).all()


@pytest.mark.parametrize(("bfloat16", "error"), [(False, 1e-3), (True, 0.25)])
def test_the_fast_path_takes_the_plain_step(monkeypatch, bfloat16, error):
    monkeypatch.setattr(precision, "has_native_bfloat16", lambda _: bfloat16)
    losses = []
    for fast in (True, False):
        torch.manual_seed(0)
        model = build_model(TINY_AIFT, fast=fast).train()
        losses.append(model.train_step(patches(), optimisers(model)))
    torch.testing.assert_close(*losses, rtol=error, atol=error)


def test_the_critic_ratio_holds_across_epochs_and_a_resume(cli, sound):
    """An epoch has 5 batches and the ratio is 3, so a count that restarts would fall behind."""
    flags = ["--work-dir", "w", "--resume", "--cfg-options", "train_dataloader.batch_size=4"]
    flags += [
        "param_scheduler.type=ExponentialLR",
        "param_scheduler.gamma=0.5",
        "param_scheduler.end=9",
    ]
    for epochs in (1, 3):
        cli("train", TINY_AIFT, *flags, f"train_cfg.max_epochs={epochs}")
    states = read_checkpoint(Path("w/epoch_3.pth"))["optimizer"]
    steps = {name: int(state["state"][0]["step"]) for name, state in states.items()}
    assert steps == dict(generator=5, image_critic=15, frequency_critic=15)
    assert {state["param_groups"][0]["lr"] for state in states.values()} == {1e-4 / 8}
    assert Image.open(next(Path("w").rglob("samples_3.png"))).size == (4 * 34 + 2, 4 * 34 + 2)


@pytest.mark.parametrize("config", ["aift_cfd_quick", "median_cfd"])
def test_calibration_marks_cracks_and_leaves_unseen_sound_pavement_clean(config):
    torch.manual_seed(0)
    model = build_model(CONFIGS / f"{config}.py")
    model.calibrate((sound_photo(seed), np.ones((64, 80), bool)) for seed in range(30))

    @torch.no_grad()
    def predict(photo):
        data = dict(inputs=[torch.from_numpy(photo).permute(2, 0, 1)])
        return model.test_step(data)[0].seg_logits.data[0].numpy()

    assert np.mean([predict(sound_photo(seed)) > 0.5 for seed in range(100, 110)]) < 0.005
    photo, mask = cracked_pavement(np.random.default_rng(1), (96, 128))
    assert (predict(photo) > 0.5)[mask].mean() > 0.5
    for level in (0, 128, 255):
        assert (predict(np.full((7, 9, 3), level, np.uint8)) < 0.5).all()


def test_texture_that_the_generator_invents_marks_nothing_on_plain_grey():
    model = build_model(CONFIGS / "aift_cfd_quick.py")
    stripes = (torch.arange(48) // 4 % 2).float()
    model.generator.register_forward_hook(lambda _, __, output: output + stripes)
    with torch.no_grad():
        (sample,) = model.test_step(dict(inputs=[torch.full((3, 383, 544), 128)]))
    assert sample.seg_logits.data.max() < 0.01


@pytest.mark.parametrize("level", [0, 255])
def test_black_and_white_images_give_finite_maps(level):
    model = build_model(TINY_AIFT)
    data = dict(inputs=torch.full((1, 3, 32, 32), level, dtype=torch.uint8))
    model.calibrate([(np.full((32, 32, 3), level, np.uint8), np.ones((32, 32), bool))])
    assert model.test_step(data)[0].seg_logits.data.isfinite().all()


def test_patches_keep_their_distance_from_labels(tmp_path):
    photo, mask = np.full((80, 80), 200, np.uint8), np.zeros((80, 80), np.uint8)
    mask[:, 40], mask[0, :] = 1, 255
    photo[:, 35:46] = photo[:6] = 0
    save(tmp_path / "images/a.png", photo)
    save(tmp_path / "masks/a.png", mask)
    settings = load_config(TINY_AIFT).train_dataloader.dataset
    inner = dict(type="CrackDataset", data_root=tmp_path)
    dataset = DATASETS.build(dict(settings, dataset=inner, patches_per_photo=200))
    assert min(sample["inputs"].min() for sample in dataset) == 200
    ((view, sound),) = dataset.sound_views(4)
    assert view[sound].min() == 200


def test_bad_input_gets_a_message(cli, sound, tmp_path):
    size = "train_dataloader.dataset.patch_size"
    assert "model.patch_size is 32" in cli(
        "train", TINY_AIFT, "--cfg-options", f"{size}=48", fails=True
    )
    save(tmp_path / "data/crack_free/small.png", sound_photo(0, (31, 99)))
    assert "small.png" in cli("train", TINY_AIFT, fails=True)
    save(tmp_path / "d/images/a.png", sound_photo(0))
    save(tmp_path / "d/masks/a.png", np.indices((64, 80)).sum(0) % 20 == 0)
    assert "clear of every label" in cli("train", TINY_AIFT, "--data-root", "d", fails=True)


def test_a_diverging_run_keeps_its_last_good_checkpoint(cli, sound):
    blow_up = ["param_scheduler.type=ExponentialLR", "param_scheduler.gamma=1e35"]
    assert "epoch_1.pth" in cli(
        "train", TINY_AIFT, "--work-dir", "w", "--cfg-options", *blow_up, fails=True
    )
    assert [path.name for path in Path("w").glob("*.pth")] == ["epoch_1.pth"]


@pytest.mark.parametrize("config", sorted(CONFIGS.glob("*.py")), ids=lambda path: path.stem)
def test_every_config_trains_and_tests(cli, sound, tmp_path, config):
    for number in (1, 73):
        photo, mask = cracked_pavement(np.random.default_rng(number), (96, 128), cracks=1)
        save(tmp_path / f"data/CFD/cfd_image/{number:03}.jpg", photo)
        save(tmp_path / f"data/CFD/seg_gt/{number:03}.png", mask)
    for name in ("GAPs384", "Cracktree200", "CRACK500"):
        write_benchmark(tmp_path / "data" / name, name)
    save(tmp_path / "data/CRACK500/CRACK500-master/traincrop/1.png", np.zeros((40, 56), np.uint8))
    cfg = load_config(config)
    epochs = min(cfg.train_cfg.max_epochs, 1)
    network = ["model.patch_size=32", "model.width=4"] if cfg.model.type == "AIFT" else []
    shared = ["--allow-partial", "--work-dir", "w", *SMALL, *network]
    cli("train", config, *shared, f"train_cfg.max_epochs={epochs}")
    outputs = ["--tta", "--out", "o", "--show-dir", "s", "--json", "r.json"]
    cli("test", config, f"w/epoch_{epochs}.pth", *outputs, *shared)
    assert read_checkpoint(Path(f"w/epoch_{epochs}.pth"))["state_dict"]["decode_head.scale"] != 1
    assert (
        read("r.json")["images"]
        == len(list(Path("s").iterdir()))
        == len(list(Path("o/maps").iterdir()))
    )

"""The README's commands, as it shows them, on generated data and with short schedules."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

from crack_mm.engine.config import load_config
from crack_mm.io.work_dir import last_checkpoint
from tests.layouts import write_cfd
from tests.runs import REPO

README = (REPO / "README.md").read_text()
SHORT = ["crop_size=64", "batch_size=2", "train_dataloader.num_workers=0"]


def commands():
    blocks = re.findall(r"```sh\n(.*?)```", README, re.DOTALL)
    lines = (shlex.split(line, comments=True) for block in blocks for line in block.splitlines())
    return [words for words in lines if words]


def train_briefly(cli, config, *flags):
    """Leaves the checkpoint under the name that the whole schedule would give it."""
    cfg = load_config(Path(config))
    schedule = cfg.train_cfg
    if "max_iters" in schedule:
        name, short = f"iter_{schedule.max_iters}.pth", ["train_cfg.max_iters=3"]
        short += ["default_hooks.checkpoint.interval=3"]
    else:
        name = f"epoch_{schedule.max_epochs}.pth"
        size = "length" if "length" in cfg.train_dataloader.dataset else "indices"
        short = ["train_cfg.max_epochs=1", f"train_dataloader.dataset.{size}=2"]
    cli("train", config, *flags, "--cfg-options", *SHORT, *short, "model.backbone.pretrained=False")
    checkpoint = last_checkpoint(Path("work_dirs", Path(config).stem))
    checkpoint.rename(checkpoint.with_name(name))


def test_the_commands_run(cli, own_data, encoder):
    Path("configs").symlink_to(REPO / "configs")
    shutil.copytree(own_data, "my_data")
    for folder in ("photos", "sound_photos"):
        shutil.copytree(own_data / "test" / "images", folder)
    write_cfd(Path("CFD"))
    for program, *words in commands():
        if program == "python":
            assert (REPO / words[0]).is_file()
            program, words[0] = "crack-mm", Path(words[0]).stem
        if program == "make":  # One of them would start these tests again.
            subprocess.run(["make", "--dry-run", "-C", REPO, *words], check=True)
        elif program != "crack-mm":  # Installing needs a network.
            assert [program, *words] == ["pip", "install", "."]
        elif words[0] == "review":  # It runs until it is stopped; test_browser.py does that.
            assert Path(words[1], "report.html").is_file()
        elif words[0] == "train":
            train_briefly(cli, *words[1:])
        elif words[0] == "test":
            assert "ODS" in cli(*words, "--cfg-options", "test_dataloader.dataset.indices=1")
        else:
            cli(*words)
    assert len(list(Path("results/masks").iterdir())) == 5


def test_links_between_pages_lead_somewhere():
    for page in [*REPO.glob("*.md"), *REPO.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.is_file(), (page, name)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in anchors, (page, anchor)

"""Has a released commit write the tiny files that tests/test_released.py opens.

In an empty folder: PYTHONPATH=CHECKOUT python write.py CHECKOUT VERSION. It leaves them in `kept/`.
"""

import lzma
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from mmengine.registry import init_default_scope
from mmseg.apis import init_model
from mmseg.registry import MODELS
from PIL import Image

from crack_mm.engine.config import load_config
from crack_mm.synthetic.pavement import write_data_set

CONFIG = """
_base_ = "configs/crack/demo.py"
data_root = "data"
dataset_settings = dict(data_root="data")
_base_.train_dataloader.dataset.pipeline[2].size = 64
train_dataloader = dict(num_workers=0)
train_cfg = dict(max_epochs=20, val_interval=20)
default_hooks = dict(checkpoint=dict(interval=20, save_optimizer={resumable}))
tta_model = dict(_delete_=True, type="MultiScaleTTA", sizes=[(48, 32), (96, 64), (120, 96)])
"""
# Its smallest encoder has 16 MB. Weights that repeat, and stay as they are, compress to little.
FIRST_RELEASE = """
model = dict(decode_head=dict(filters=[4, 4, 2, 1, 1]))
optim_wrapper = dict(paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0))))
param_scheduler = None
optim_wrapper["optimizer"] = dict(lr=0.02)
load_from = "repeating.pth"
"""
LATER_RELEASE = """
model = dict(backbone=dict(groups=[1, 0.1]), decode_head=dict(filters=[4, 4]))
"""


def run(*arguments):
    subprocess.run([sys.executable, "-m", "crack_mm", *arguments], check=True)


def write_repeating_weights():
    init_default_scope("mmseg")
    model = MODELS.build(load_config(Path("tiny.py")).model)
    for weights in model.backbone.parameters():
        if weights.ndim == 4:
            weights.data = weights.data.flatten()[torch.arange(weights.numel()) % 7].view_as(
                weights
            )
    torch.save(model.state_dict(), "repeating.pth")


def main(checkout, version):
    first = version == "0.1.0"
    Path("configs").symlink_to(Path(checkout, "configs"))
    text = CONFIG.format(resumable=not first) + (FIRST_RELEASE if first else LATER_RELEASE)
    Path("tiny.py").write_text(text)
    write_data_set(Path("data"), dict(train=4, val=2, test=2), (64, 96))
    if first:
        write_repeating_weights()
    run("train", "tiny.py", "--work-dir=work")
    Path("kept").mkdir()
    Path("kept/epoch_20.pth.xz").write_bytes(lzma.compress(Path("work/epoch_20.pth").read_bytes()))
    shutil.copy("work/tiny.py", "kept/config.txt")
    run("test", "tiny.py", "work/epoch_20.pth", "--json=kept/scores.json")

    photo = np.asarray(Image.open("data/test/images/000.jpg"))
    Image.fromarray(photo).save("kept/photo.png")
    model = init_model("tiny.py", "work/epoch_20.pth", "cpu")
    model.fast = False
    with torch.no_grad():
        (sample,) = model.test_step(dict(inputs=[torch.tensor(photo).permute(2, 0, 1).flip(0)]))
    answer = sample.seg_logits.data[0].numpy().astype(np.float16)
    np.savez_compressed("kept/answer.npz", map=answer, threshold=model.decode_head.threshold)
    if first:
        return
    run("export", "work/epoch_20.pth", "kept/model.safetensors", "kept/model.onnx")
    os.utime("kept/photo.png", ns=(0, 0))
    command = "predict", "kept/photo.png", "--out=kept/results", "--model=kept/model.safetensors"
    run(*command)
    corrected = np.zeros(photo.shape[:2], np.uint8)
    corrected[30:34, 10:70] = 255
    Image.fromarray(corrected).save("kept/results/masks/photo.png")
    run(*command)


if __name__ == "__main__":
    main(*sys.argv[1:])

# All of GAPs384 is for testing, so this trains on a folder of crack-free photos.
_base_ = [
    "../_base_/models/aift.py",
    "../_base_/datasets/_sound_patches.py",
    "../_base_/datasets/gaps384.py",
]

train_dataloader = _base_.patch_loader

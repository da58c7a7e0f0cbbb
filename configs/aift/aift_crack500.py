# The training split's labels are used, to keep the patches away from cracks.
_base_ = [
    "../_base_/models/aift.py",
    "../_base_/datasets/_sound_patches.py",
    "../_base_/datasets/crack500.py",
]

_base_.patch_loader.dataset.dataset = dict(type="CRACK500Dataset", split="train")
train_dataloader = dict(_base_.patch_loader, _delete_=True)
train_cfg = dict(val_interval=10)

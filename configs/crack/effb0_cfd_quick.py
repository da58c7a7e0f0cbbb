# Under 20 minutes on two CPU cores. Not the paper's recipe: AdamW, and smaller crops.
_base_ = [
    "../_base_/models/residual_unet_b0.py",
    "../_base_/datasets/cfd.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

_base_.train_dataloader.dataset.pipeline[2].size = 160
train_cfg = dict(max_epochs=11)

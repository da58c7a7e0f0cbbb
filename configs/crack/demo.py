# What `crack-mm demo` trains: a narrow decoder, small crops, and nothing to download.
_base_ = "custom.py"

model = dict(
    backbone=dict(pretrained=False),
    decode_head=dict(filters=[8, 16, 24, 32, 48], residual_blocks=1),
)
_base_.train_dataloader.dataset.pipeline[2].size = 96
train_cfg = dict(max_epochs=6, val_interval=6)
param_scheduler = [dict(_base_.param_scheduler[0], eta_max=1e-2)]
default_hooks = dict(checkpoint=dict(interval=6))

# What `crack-mm demo` trains: a narrow decoder, small crops, and nothing to download.
_base_ = "custom.py"

model = dict(
    backbone=dict(pretrained=False),
    decode_head=dict(filters=[8, 16, 24, 32, 48], residual_blocks=1),
)
crop_size = 96
train_cfg = dict(max_epochs=6, val_interval=6)
optim_wrapper = dict(optimizer=dict(lr=1e-2))
default_hooks = dict(checkpoint=dict(interval=6))

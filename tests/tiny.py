_base_ = "../configs/crack/demo.py"

crop_size = 32
train_dataloader = dict(num_workers=0)
val_dataloader = dict(num_workers=0)
test_dataloader = dict(num_workers=0)
train_cfg = dict(max_epochs=2, val_interval=100)
default_hooks = dict(checkpoint=dict(interval=1))
tta_model = dict(scales=[0.75, 1.0])

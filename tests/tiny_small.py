# As tiny.py, with the starter's network and weights.
_base_ = "../configs/crack/custom_starter.py"

crop_size = 32
train_dataloader = dict(num_workers=0, sampler=dict(endless=False))
val_dataloader = dict(num_workers=0)
test_dataloader = dict(num_workers=0)
train_cfg = dict(_delete_=True, type="EpochBasedTrainLoop", max_epochs=2, val_interval=100)
default_hooks = dict(checkpoint=dict(by_epoch=True, interval=1))
log_processor = dict(by_epoch=True)
tta_model = dict(scales=[0.75, 1.0])

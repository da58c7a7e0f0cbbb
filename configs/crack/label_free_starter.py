# As label_free.py, but it adapts the starter, and so downloads nothing.
_base_ = [
    "../_base_/models/lite.py",
    "../_base_/datasets/_train.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

load_from = "starter"
train_pipeline = [
    dict(type="LoadPhoto", cache=True),
    dict(type="LoadCrackLabel", cache=True),
    dict(type="RandomZoomCrop", size=128, zoom=(0.75, 1.8)),
    dict(type="ApplySymmetry"),
    dict(type="RandomLighting", contrast=(0.6, 2.0), noise=0),  # Smoother and rougher surfaces.
    dict(type="PaintDistractors", count=0.4),
    dict(type="PaintCracks", width=(2.5, 10), contrast=(0.1, 0.6), bright=0),
    dict(type="RandomLighting", contrast=(0.8, 1.25), noise=3),
    dict(type="RandomCamera"),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(
    sampler=dict(endless=True),
    dataset=dict(type="CrackFreeDataset", pipeline=train_pipeline),
)
train_cfg = dict(_delete_=True, type="IterBasedTrainLoop", max_iters=2400)
optim_wrapper = dict(optimizer=dict(lr=3e-3))
default_hooks = dict(checkpoint=dict(by_epoch=False, interval=400))
log_processor = dict(by_epoch=False)

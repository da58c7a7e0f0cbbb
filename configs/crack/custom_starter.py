# A handful of your own labelled photos: fine-tunes the starter model in under 3 minutes on a CPU.
_base_ = [
    "../_base_/models/lite.py",
    "../_base_/datasets/custom.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

load_from = "starter"
# A threshold chosen on one or two held-out photos is worse than 0.5.
dataset_settings = dict(holdout=0)
train_pipeline = [
    dict(type="LoadPhoto", cache=True),
    dict(type="LoadCrackLabel", cache=True),
    dict(type="RandomZoomCrop", size=160, zoom=(0.6, 1.6), on_crack=0.6),
    dict(type="ApplySymmetry"),
    dict(type="RandomLighting", brightness=40, contrast=(0.5, 1.6), noise=5),
    dict(type="RandomCamera"),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(sampler=dict(endless=True), dataset=dict(pipeline=train_pipeline))
train_cfg = dict(_delete_=True, type="IterBasedTrainLoop", max_iters=600, val_interval=600)
optim_wrapper = dict(optimizer=dict(lr=4e-4))
default_hooks = dict(
    checkpoint=dict(by_epoch=False, interval=300),
    threshold=dict(type="ThresholdHook"),
    norms=dict(type="FreezeNormsHook"),
)
log_processor = dict(by_epoch=False)

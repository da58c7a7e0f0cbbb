# Under 20 minutes on two CPU cores. Not the paper's recipe: AdamW, and smaller crops.
_base_ = [
    "../_base_/models/residual_unet_b0.py",
    "../_base_/datasets/cfd.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

train_pipeline = [
    dict(type="LoadPhoto", cache=True),
    dict(type="LoadCrackLabel", cache=True),
    dict(type="RandomZoomCrop", size=160, zoom=(0.6, 1.4), on_crack=0.8),
    dict(type="ApplySymmetry"),
    dict(type="RandomLighting", brightness=40, contrast=(0.5, 1.6), noise=5),
    dict(type="RandomCamera"),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
train_cfg = dict(max_epochs=11)
default_hooks = dict(norms=dict(type="FreezeNormsHook"))

# The small model, in under 10 minutes on two CPU cores.
_base_ = [
    "../_base_/models/lite.py",
    "../_base_/datasets/deepcrack.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

load_from = "starter"  # With None, it starts from ImageNet's encoder.
train_pipeline = [
    dict(type="LoadPhoto", cache=True),
    dict(type="LoadCrackLabel", cache=True),
    dict(type="RandomZoomCrop", size=160, zoom=(0.7, 1.4), on_crack=0.6),
    dict(type="ApplySymmetry"),
    dict(type="RandomLighting", brightness=40, contrast=(0.5, 1.6), noise=5),
    dict(type="RandomCamera"),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
train_cfg = dict(max_epochs=4)

# Our most accurate recipe for CFD: the general model, fine-tuned and then averaged with itself as
# it was. Test it with --tta. To predict as it tests, add `--with general`.
_base_ = [
    "../_base_/models/general.py",
    "../_base_/datasets/cfd.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

load_from = "general"
model = dict(replay=dict(repeats=2))
train_pipeline = [
    dict(type="LoadPhoto", cache=True),
    dict(type="LoadCrackLabel", cache=True),
    dict(type="RandomZoomCrop", size=192, zoom=(0.6, 1.5), on_crack=0.6),
    dict(type="ApplySymmetry"),
    dict(type="RandomLighting", brightness=40, contrast=(0.5, 1.6), noise=5),
    dict(type="RandomCamera"),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(batch_size=4, num_workers=1, dataset=dict(pipeline=train_pipeline))
train_cfg = dict(max_epochs=4)
optim_wrapper = dict(optimizer=dict(type="ConvMuon", lr=6e-4), clip_grad=dict(max_norm=1))
default_hooks = dict(norms=dict(type="FreezeNormsHook", share=1))
test_cfg = dict(others=["general"])
tta_model = dict(scales=[1.0], symmetries=[0, 3, 5, 6])

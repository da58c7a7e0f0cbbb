# Adapts the general model to a few labelled photos: crack-mm train finetune --data-root DIR
_base_ = [
    "../_base_/models/general.py",
    "../_base_/datasets/general.py",
    "../_base_/datasets/_test.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

load_from = "general"
# Crops come up again in proportion to how wrong the model last was on them.
model = dict(replay=dict(repeats=3, capacity=2000, focus=1))
own_pipeline = [
    dict(type="LoadPhoto", cache=True),
    dict(type="LoadCrackLabel", cache=True),
    # The zooms are about those at which the model is shown a photo of that size.
    dict(
        type="RandomView",
        size=256,
        zoom=(0.5, 1.6),
        large_zoom=(0.25, 0.8),
        on_crack=0.5,
        on_correction=0.4,
    ),
    dict(type="RandomLighting", brightness=30, contrast=(0.7, 1.4), noise=3),
    dict(type="RandomCamera"),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(
    batch_size=4,  # New crops. The replayed ones join them.
    batch_sampler=dict(type="TotalBatchSampler"),
    num_workers=1,
    persistent_workers=True,
    sampler=dict(type="DefaultSampler"),
    dataset=dict(
        type="MixedDataset",
        length=1200,
        # Two crops in five are generated ones, which keep what it knew.
        datasets=[
            dict(type="CrackDataset", share=50, pipeline=own_pipeline),
            *_base_.generated_data,
        ],
    ),
)
test_dataloader = dict(dataset=dict(type="CrackDataset"))
test_evaluator = dict(tolerance=2)
tta_model = dict(scales=[1.0], symmetries=[0, 3, 5, 6])
train_cfg = dict(max_epochs=1)
optim_wrapper = dict(optimizer=dict(type="ConvMuon", lr=6e-4), clip_grad=dict(max_norm=1))
default_hooks = dict(norms=dict(type="FreezeNormsHook", share=1))

# What every test set shares. A data set's config adds its type, tolerance and TTA sizes.
test_pipeline = [
    dict(type="LoadImageFromFile", _scope_="crack_mm"),  # LoadPhoto, as MMSegInferencer names it.
    dict(type="LoadCrackLabel"),
    dict(type="PackSegInputs"),
]
tta_pipeline = test_pipeline  # MultiScaleTTA makes the views.
test_dataloader = dict(
    batch_size=1,
    num_workers=1,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(split="test", pipeline=test_pipeline, test_mode=True),
)
test_cfg = dict(type="CrackTestLoop")
test_evaluator = dict(type="CrackMetric", protocol="relaxed")
tta_model = dict(type="MultiScaleTTA", scales=[0.5, 0.75, 1.0, 1.25, 1.5])

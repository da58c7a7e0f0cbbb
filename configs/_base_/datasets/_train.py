# What every training set shares. The paper names the augmentations; their ranges are ours.
train_pipeline = [
    dict(type="LoadPhoto", cache=True),
    dict(type="LoadCrackLabel", cache=True),
    dict(type="RandomZoomCrop", size=288, zoom=(0.7, 1.4)),
    dict(type="ApplySymmetry"),
    dict(type="RandomLighting", brightness=25, contrast=(0.75, 1.25), noise=5),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(
    batch_size=8,  # In total, over all GPUs.
    batch_sampler=dict(type="TotalBatchSampler"),
    num_workers=2,
    # Restarted workers get the same seed again, and lose their decoded photos.
    persistent_workers=True,
    sampler=dict(type="PhotoWindowSampler", shuffle=True),
    dataset=dict(split="train", enumerate_d4=True, pipeline=train_pipeline),
)

# Training patches for AIFT. They come from crack-free photos unless a config names a data set.
patch_loader = dict(
    batch_size=64,  # In total, over all GPUs.
    batch_sampler=dict(type="TotalBatchSampler"),
    collate_fn=dict(type="default_collate"),
    num_workers=1,
    persistent_workers=True,
    sampler=dict(type="PhotoWindowSampler", shuffle=True),
    dataset=dict(
        type="SoundPatchDataset",
        dataset=dict(type="CrackFreeDataset"),
        patch_size=80,
        patches_per_photo=256,
        margin=5,
        pipeline=[dict(type="LoadPhoto", cache=True), dict(type="PackSoundPatch")],
    ),
)

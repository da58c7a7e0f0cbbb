# The model inside the package. It sees generated images only; docs/starter.md is its model card.
_base_ = [
    "../_base_/models/lite.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

_loss = dict(type="BCEDiceLoss", per_image=True)  # Or wide cracks would drown out hairlines.
model = dict(
    # One more group of blocks than the small model: it must tell more things apart.
    backbone=dict(groups=[1, 1 / 3, 1 / 2, 1 / 2, 1 / 2]),
    decode_head=dict(filters=[16, 24, 48], loss_decode=_loss),
    auxiliary_head=[dict(head, loss_decode=_loss) for head in _base_.model.auxiliary_head],
)
train_pipeline = [
    dict(type="GenerateSurface", size=160),
    dict(type="PaintDistractors", count=1.2),
    dict(type="PaintCracks", prob=0.8, width=(2, 40)),
    dict(type="RandomLighting", contrast=(0.6, 1.4), noise=3),
    dict(type="RandomCamera"),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(
    batch_size=8,
    batch_sampler=dict(type="TotalBatchSampler"),
    num_workers=1,
    persistent_workers=True,
    sampler=dict(type="DefaultSampler"),
    dataset=dict(type="GeneratedDataset", length=2000, pipeline=train_pipeline),
)
train_cfg = dict(max_epochs=24)
param_scheduler = [dict(_base_.param_scheduler[0], eta_max=6e-3)]
custom_hooks = [dict(type="FreezeNormsHook", share=0.1)]

# The model inside the package. It sees generated images only; docs/no-labels.md has its model card.
_base_ = [
    "../_base_/models/lite.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

_loss = dict(type="BCEDiceLoss", per_image=True)  # Or wide cracks would drown out hairlines.
model = dict(
    decode_head=dict(loss_decode=_loss),
    auxiliary_head=[dict(head, loss_decode=_loss) for head in _base_.model.auxiliary_head],
)
_plain = [dict(type="GenerateSurface", size=160), dict(type="PaintDistractors", count=1.3)]
_faint = [*_plain, dict(type="PaintCracks", width=(2.5, 10), contrast=(0.1, 0.5), bright=0)]
_any = [*_plain, dict(type="PaintCracks", width=(2, 40))]
_close_up = [
    dict(type="GenerateSurface", size=160, stones=True),
    dict(type="PaintDistractors", count=0.4),
    dict(type="PaintCracks", prob=0.8, width=(7, 55), contrast=(0.35, 0.55), bright=0, networks=0),
]
train_pipeline = [
    dict(type="RandomChoice", transforms=[_faint, _any, _close_up], prob=[0.35, 0.5, 0.15]),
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
optim_wrapper = dict(optimizer=dict(lr=6e-3))
default_hooks = dict(norms=dict(type="FreezeNormsHook", share=0.1))

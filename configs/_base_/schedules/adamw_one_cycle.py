# For short runs. The cycle spans however many epochs a child config sets, and peaks at `lr`.
train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=10)
optim_wrapper = dict(
    type="OptimWrapper", optimizer=dict(type="AdamW", lr=1.5e-3, weight_decay=0.01)
)
param_scheduler = [dict(type="OneCycleLR", pct_start=0.1, by_epoch=False)]

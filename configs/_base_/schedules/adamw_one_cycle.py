# For short runs. The cycle spans however many epochs a child config sets, and its `eta_max`
# is the learning rate: it replaces the optimiser's own.
train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=10)
optim_wrapper = dict(type="OptimWrapper", optimizer=dict(type="AdamW", weight_decay=0.01))
param_scheduler = [dict(type="OneCycleLR", eta_max=1.5e-3, pct_start=0.1, by_epoch=False)]

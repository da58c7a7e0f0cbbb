# The paper's schedule. It has no validation: the last epoch is the result.
train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=120)
optim_wrapper = dict(
    type="OptimWrapper", optimizer=dict(type="SGD", lr=0.01, momentum=0.9, weight_decay=1e-5)
)
param_scheduler = [dict(type="ExponentialLR", gamma=0.96, by_epoch=True)]

# AIFT of Yu et al. (arXiv 2001.11175), with the paper's schedule and the authors' layer sizes.
_base_ = "../default_runtime.py"

model = dict(
    type="AIFT",
    fast=True,  # False gives plain float32.
    patch_size=80,
    width=64,
    adversarial_loss=dict(type="WassersteinLoss", penalty=10.0),
    reconstruction_weight=0.1,
    decode_head=dict(type="DivergenceHead", false_alarms=0.001),
)
model_wrapper_cfg = dict(type="MMSeparateDistributedDataParallel")
sync_bn = None

train_cfg = dict(type="AdversarialTrainLoop", max_epochs=50, critic_steps=10)
optim_wrapper = dict(
    constructor="MultiOptimWrapperConstructor",
    type="OptimWrapper",
    optimizer=dict(type="Adam", lr=1e-4, betas=(0.5, 0.999)),
)
default_hooks = dict(logger=dict(interval=100))

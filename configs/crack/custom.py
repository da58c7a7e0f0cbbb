# Your own photos and labels: python tools/train.py configs/crack/custom.py --data-root DIR
# docs/own-data.md describes the layouts and the settings.
_base_ = [
    "../_base_/models/residual_unet_b0.py",
    "../_base_/datasets/custom.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

dataset_settings = dict(holdout=0.2)  # For masks with several classes, add crack=[VALUE].
train_cfg = dict(max_epochs=20, val_interval=5)
default_hooks = dict(threshold=dict(type="ThresholdHook"), norms=dict(type="FreezeNormsHook"))
load_from = None  # A checkpoint to fine-tune, such as one of effb0_cfd_quick.py.

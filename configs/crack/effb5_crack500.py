# Not one of the paper's experiments: its recipe on CRACK500.
_base_ = [
    "../_base_/models/residual_unet.py",
    "../_base_/datasets/crack500.py",
    "../_base_/schedules/sgd_120e.py",
    "../_base_/default_runtime.py",
]

train_cfg = dict(val_interval=10)

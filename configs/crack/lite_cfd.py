# The small model, in under 10 minutes on two CPU cores.
_base_ = [
    "../_base_/models/lite.py",
    "../_base_/datasets/cfd.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

_base_.train_dataloader.dataset.pipeline[2].update(size=128, on_crack=0.8)
train_cfg = dict(max_epochs=12)
param_scheduler = [dict(_base_.param_scheduler[0], eta_max=4e-3)]

# The small model in colour, in under 10 minutes on two CPU cores.
_base_ = [
    "../_base_/models/lite.py",
    "../_base_/datasets/deepcrack.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

model = dict(backbone=dict(in_channels=3))
_base_.train_dataloader.dataset.pipeline[2].update(size=160, on_crack=0.6)
train_cfg = dict(max_epochs=3)
param_scheduler = [dict(_base_.param_scheduler[0], eta_max=4e-3)]

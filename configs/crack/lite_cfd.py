# The small model, in under 10 minutes on two CPU cores.
_base_ = [
    "../_base_/models/lite.py",
    "../_base_/datasets/cfd.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

load_from = "starter"  # With None, it starts from ImageNet's encoder.
_steps = _base_.train_dataloader.dataset.pipeline
_steps[2].update(size=128, zoom=(0.6, 1.4), on_crack=0.8)
_steps[4].update(brightness=40, contrast=(0.5, 1.6))
_steps.insert(5, dict(type="RandomCamera"))
del _steps
train_cfg = dict(max_epochs=12)
param_scheduler = [dict(_base_.param_scheduler[0], eta_max=4e-4)]

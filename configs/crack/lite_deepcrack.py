# The small model, in under 10 minutes on two CPU cores.
_base_ = [
    "../_base_/models/lite.py",
    "../_base_/datasets/deepcrack.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

load_from = "starter"  # With None, it starts from ImageNet's encoder.
_steps = _base_.train_dataloader.dataset.pipeline
_steps[2].update(size=160, on_crack=0.6)
_steps[4].update(brightness=40, contrast=(0.5, 1.6))
_steps.insert(5, dict(type="RandomCamera"))
del _steps
train_cfg = dict(max_epochs=4)

# A handful of your own labelled photos: fine-tunes the starter model in under 3 minutes on a CPU.
_base_ = "custom.py"

load_from = "starter"  # It brings its own network.
# A threshold chosen on one or two held-out photos is worse than 0.5.
dataset_settings = dict(holdout=0)
_steps = _base_.train_dataloader.dataset.pipeline
_steps[2].update(size=160, zoom=(0.6, 1.6), on_crack=0.6)
_steps[4].update(brightness=40, contrast=(0.5, 1.6))
_steps.insert(5, dict(type="RandomCamera"))
del _steps
train_dataloader = dict(sampler=dict(endless=True))
train_cfg = dict(_delete_=True, type="IterBasedTrainLoop", max_iters=600, val_interval=600)
param_scheduler = [dict(_base_.param_scheduler[0], eta_max=4e-4)]
default_hooks = dict(checkpoint=dict(by_epoch=False, interval=300))
log_processor = dict(by_epoch=False)

# A handful of your own labelled photos: fine-tunes the starter model in under 3 minutes on a CPU.
_base_ = "custom.py"

load_from = "starter"  # It brings its own network.
_base_.train_dataloader.dataset.pipeline[2].update(size=160, on_crack=0.6)
train_dataloader = dict(sampler=dict(endless=True))
train_cfg = dict(_delete_=True, type="IterBasedTrainLoop", max_iters=300, val_interval=300)
param_scheduler = [dict(_base_.param_scheduler[0], eta_max=1e-3)]
default_hooks = dict(checkpoint=dict(by_epoch=False, interval=300))
log_processor = dict(by_epoch=False)

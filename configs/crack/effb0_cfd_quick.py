# Under 20 minutes on two CPU cores. Not the paper's recipe: AdamW, and smaller crops.
_base_ = [
    "../_base_/models/residual_unet_b0.py",
    "../_base_/datasets/cfd.py",
    "../_base_/schedules/adamw_one_cycle.py",
    "../_base_/default_runtime.py",
]

crop_size = 160
train_cfg = dict(max_epochs=11)
default_hooks = dict(norms=dict(type="FreezeNormsHook"))
# On held-out training photos, the eight symmetries gained more than the paper's five scales.
tta_model = dict(scales=[1.0], symmetries=list(range(8)))

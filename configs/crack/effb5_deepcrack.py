_base_ = [
    "../_base_/models/residual_unet.py",
    "../_base_/datasets/deepcrack.py",
    "../_base_/schedules/sgd_120e.py",
    "../_base_/default_runtime.py",
]

model = dict(backbone=dict(in_channels=3))

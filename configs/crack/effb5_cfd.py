_base_ = [
    "../_base_/models/residual_unet.py",
    "../_base_/datasets/cfd.py",
    "../_base_/schedules/sgd_120e.py",
    "../_base_/default_runtime.py",
]

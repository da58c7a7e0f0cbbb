# Tests a checkpoint of effb5_ct260.py.
_base_ = [
    "../_base_/models/residual_unet.py",
    "../_base_/datasets/crkwh100.py",
    "../_base_/default_runtime.py",
]

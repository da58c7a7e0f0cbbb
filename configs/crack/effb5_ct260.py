# All of CrackTree260 is for training. The two effb5_ct260_*.py configs test the result.
_base_ = [
    "../_base_/models/residual_unet.py",
    "../_base_/datasets/cracktree260.py",
    "../_base_/schedules/sgd_120e.py",
    "../_base_/default_runtime.py",
]

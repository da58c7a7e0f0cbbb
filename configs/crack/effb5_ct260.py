# All of CrackTree260 is for training. Test with --dataset crkwh100 or --dataset stone331.
_base_ = [
    "../_base_/models/residual_unet.py",
    "../_base_/datasets/cracktree260.py",
    "../_base_/schedules/sgd_120e.py",
    "../_base_/default_runtime.py",
]

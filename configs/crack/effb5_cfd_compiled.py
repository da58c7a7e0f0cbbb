# The paper's recipe, set up to keep a large GPU busy. It has not yet been run on one.
_base_ = "effb5_cfd.py"

custom_hooks = [dict(type="CompileHook", mode="reduce-overhead")]
optim_wrapper = dict(optimizer=dict(fused=True))
env_cfg = dict(cudnn_benchmark=True)
train_dataloader = dict(num_workers=8, pin_memory=True)
default_hooks = dict(checkpoint=dict(interval=20))  # An epoch should take less time than a save.

custom_imports = dict(imports=["crack_mm"])
default_scope = "mmseg"
runner_type = "CrackRunner"

env_cfg = dict(
    cudnn_benchmark=False,  # Tuning starts over for every image size, which stalls testing.
    mp_cfg=dict(opencv_num_threads=0),
    dist_cfg=dict(backend="nccl"),
)
# Batch statistics come from the total batch, on any number of GPUs.
sync_bn = "torch"
randomness = dict(seed=0)

default_hooks = dict(
    logger=dict(type="LoggerHook", interval=20),
    checkpoint=dict(type="SafeCheckpointHook", interval=1, max_keep_ckpts=2),
    visualization=dict(type="SegVisualizationHook"),  # For --show-dir of MMSegmentation's test.py.
)
custom_hooks = []
visualizer = dict(
    type="SegLocalVisualizer", name="visualizer", vis_backends=[dict(type="LocalVisBackend")]
)
log_level = "INFO"
load_from = None
resume = False

# B5 on CFD as stock MMSegmentation offers it: its timm wrapper, UPerNet's heads, its loss and its
# Runner. Only the data loading is ours.
_base_ = [
    "../configs/_base_/datasets/cfd.py",
    "../configs/_base_/schedules/sgd_120e.py",
]

custom_imports = dict(imports=["crack_mm"])
default_scope = "mmseg"
env_cfg = dict(cudnn_benchmark=True)
_head = dict(channels=256, num_classes=2, norm_cfg=dict(type="BN"))
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(
        type="SegDataPreProcessor", mean=[114.5] * 3, std=[57.6] * 3, size_divisor=32
    ),
    backbone=dict(
        type="TIMMBackbone",
        model_name="tf_efficientnet_b5",
        pretrained=False,
        out_indices=(1, 2, 3, 4),
    ),
    decode_head=dict(_head, type="UPerHead", in_channels=[40, 64, 176, 512], in_index=[0, 1, 2, 3]),
    auxiliary_head=dict(_head, type="FCNHead", in_channels=176, in_index=2, num_convs=1),
    test_cfg=dict(mode="whole"),
)
test_pipeline = [dict(type="LoadImageFromFile"), dict(type="PackSegInputs")]
test_dataloader = test_cfg = test_evaluator = None

# The paper's decoder, on B0 with the general model's frozen DINOv2 features beside it.
_base_ = "residual_unet_b0.py"

model = dict(
    data_preprocessor=dict(mean=[123.675, 116.28, 103.53], std=[58.395, 57.12, 57.375]),
    backbone=dict(
        _delete_=True,
        type="PairedEncoder",
        trained=dict(type="TimmEncoder", model_name="efficientnet_b0.ra_in1k", pretrained=True),
        frozen=dict(type="FrozenDinoV2", blocks=(3, 6, 9), pretrained=True),
    ),
)

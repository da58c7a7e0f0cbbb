# A small decoder on frozen DINOv2 features.
# Dice is taken for each image, or wide cracks would drown out hairlines.
_loss = dict(type="BCEDiceLoss", per_image=True, bce_weight=2)
model = dict(
    type="FrozenEncoderDecoder",
    fast=True,  # False gives plain float32.
    data_preprocessor=dict(
        type="SegDataPreProcessor",
        mean=[123.675, 116.28, 103.53],  # ImageNet's statistics, which DINOv2 was trained with.
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
        size_divisor=16,
    ),
    backbone=dict(type="FrozenDinoV2", blocks=(3, 6, 9), pretrained=True),
    decode_head=dict(type="GuidedDecoder", threshold=0.3, loss_decode=dict(_loss, smooth=330)),
    auxiliary_head=dict(
        type="SideHead", in_index=3, loss_decode=dict(_loss, smooth=5, loss_weight=0.5)
    ),
    test_cfg=dict(
        mode="slide",
        crop_size=(2112, 2112),
        stride=(2016, 2016),
        # Up to so many megapixels, a photo is shown at these scales, and the maps are averaged.
        zooms=[(1, [0.5, 0.75, 1, 1.5]), (3, [0.25, 0.375, 0.5, 0.75]), (10_000, [0.5, 0.3])],
    ),
)

# The residual, deep-supervised U-Net of König et al. (arXiv 2008.06266), on EfficientNet-B5.
model = dict(
    type="DeepSupEncoderDecoder",
    fast=True,  # False gives plain float32.
    data_preprocessor=dict(
        type="SegDataPreProcessor",
        # ImageNet's statistics, averaged over the channels so that grey photos stay grey.
        mean=[114.5] * 3,
        std=[57.6] * 3,
        bgr_to_rgb=True,
        size_divisor=32,
    ),
    backbone=dict(
        type="TimmEncoder",
        model_name="tf_efficientnet_b5.aa_in1k",
        in_channels=1,  # Grey. 3 is colour.
        pretrained=True,
    ),
    decode_head=dict(type="ResidualDeepSupDecoder", loss_decode=dict(type="BCEDiceLoss")),
    auxiliary_head=[
        dict(type="SideHead", in_index=level, loss_decode=dict(type="BCEDiceLoss"))
        for level in (1, 2, 3, 4)
    ],
    # Bounds the memory on large photos. The paper's test images fit in one tile at every scale.
    test_cfg=dict(mode="slide", crop_size=(1536, 1536), stride=(1408, 1408)),
)

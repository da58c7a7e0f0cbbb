# The small model: a pruned B0, a narrow decoder, and a pixel-shuffle output.
_base_ = "residual_unet_b0.py"

model = dict(
    backbone=dict(groups=[1, 1 / 3, 1 / 2, 1 / 2, 1 / 2]),
    decode_head=dict(filters=[16, 24, 48], residual_blocks=1, pixel_shuffle=True),
    auxiliary_head=_base_.model.auxiliary_head[:2],
    test_cfg=dict(crop_size=(1024, 1024), stride=(960, 960)),
)

# For short schedules: the paper's decoder on B0, with outputs that start at "no crack".
_base_ = "residual_unet.py"

model = dict(
    backbone=dict(model_name="efficientnet_b0.ra_in1k"),
    decode_head=dict(output_bias=-3.0),
    auxiliary_head=[dict(head, output_bias=-3.0) for head in _base_.model.auxiliary_head],
)

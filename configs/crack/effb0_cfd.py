_base_ = "effb5_cfd.py"

model = dict(backbone=dict(model_name="efficientnet_b0.ra_in1k"))

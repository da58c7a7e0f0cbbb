_base_ = "effb5_cfd.py"

model = dict(backbone=dict(model_name="efficientnet_b3.ra2_in1k"))

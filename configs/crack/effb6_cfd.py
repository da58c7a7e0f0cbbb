# The paper's backbone study.
_base_ = "effb5_cfd.py"

model = dict(backbone=dict(model_name="tf_efficientnet_b6.aa_in1k"))

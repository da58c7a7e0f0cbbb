# The paper's backbone study.
_base_ = "effb5_cfd.py"

model = dict(backbone=dict(model_name="resnet18.a1_in1k"))

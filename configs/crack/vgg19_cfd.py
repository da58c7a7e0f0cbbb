# The paper's backbone study.
_base_ = "effb5_cfd.py"

model = dict(backbone=dict(model_name="vgg19.tv_in1k"))

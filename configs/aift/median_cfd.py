# The baseline that learns nothing. "Training" only calibrates it, as it does AIFT.
_base_ = "aift_cfd_quick.py"

model = dict(_delete_=True, type="MedianBaseline", window=31, decode_head=_base_.model.decode_head)
train_cfg = dict(max_epochs=0)

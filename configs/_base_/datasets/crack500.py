_base_ = ["_train.py", "_test.py"]

train_dataloader = dict(dataset=dict(type="CRACK500Dataset"))
test_dataloader = dict(dataset=dict(type="CRACK500Dataset"))
test_evaluator = dict(tolerance=0)

val_dataloader = dict(
    _base_.test_dataloader,
    dataset=dict(_base_.test_dataloader.dataset, type="CRACK500Dataset", split="val"),
)
val_evaluator = dict(type="CrackMetric", tolerance=0)
val_cfg = dict(type="CrackValLoop")

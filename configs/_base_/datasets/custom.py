_base_ = ["_train.py", "_test.py"]

# Reaches every split. The hold-out is made only if the data has no `val` folder.
dataset_settings = dict(holdout=0.2)

train_dataloader = dict(dataset=dict(type="CrackDataset"))
test_dataloader = dict(dataset=dict(type="CrackDataset", split=["test", "val"]))
test_evaluator = dict(tolerance=2)

val_dataloader = dict(
    _base_.test_dataloader,
    dataset=dict(_base_.test_dataloader.dataset, type="CrackDataset", split="val"),
)
val_evaluator = dict(type="CrackMetric", tolerance=2)
val_cfg = dict(type="CrackValLoop")

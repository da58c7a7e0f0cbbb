_base_ = ["_train.py", "_test.py"]

train_dataloader = dict(dataset=dict(type="DeepCrackDataset"))
test_dataloader = dict(dataset=dict(type="DeepCrackDataset"))
test_evaluator = dict(tolerance=0)
tta_model = dict(
    _delete_=True,
    type="MultiScaleTTA",
    sizes=[(288, 192), (416, 288), (544, 384), (672, 480), (832, 576)],
)

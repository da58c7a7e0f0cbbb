_base_ = ["_train.py", "_test.py"]

train_dataloader = dict(dataset=dict(type="DeepCrackDataset"))
test_dataloader = dict(dataset=dict(type="DeepCrackDataset"))
test_evaluator = dict(tolerance=0)
# The paper's sizes, for these photos of 544x384.
tta_model = dict(
    scales=[
        (long / 544, short / 384)
        for long, short in [(288, 192), (416, 288), (544, 384), (672, 480), (832, 576)]
    ]
)

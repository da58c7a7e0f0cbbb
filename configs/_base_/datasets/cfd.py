_base_ = ["_train.py", "_test.py"]

train_dataloader = dict(dataset=dict(type="CFDDataset"))
test_dataloader = dict(dataset=dict(type="CFDDataset"))
test_evaluator = dict(tolerance=2)
tta_model = dict(scales=[0.6, 0.8, 1.0, 1.2, 1.4])

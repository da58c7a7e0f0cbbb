_base_ = "_test.py"

test_dataloader = dict(dataset=dict(type="GAPs384Dataset"))
test_evaluator = dict(tolerance=2)

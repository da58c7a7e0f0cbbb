_base_ = "_test.py"

test_dataloader = dict(dataset=dict(type="CRKWH100Dataset"))
test_evaluator = dict(tolerance=2)

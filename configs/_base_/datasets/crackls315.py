_base_ = "_test.py"

test_dataloader = dict(dataset=dict(type="CrackLS315Dataset"))
test_evaluator = dict(tolerance=2)

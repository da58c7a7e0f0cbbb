# Photos are brought to their labels' 512 px, and only the stone counts.
_base_ = "_test.py"

test_dataloader = dict(dataset=dict(type="Stone331Dataset"))
test_evaluator = dict(tolerance=2)

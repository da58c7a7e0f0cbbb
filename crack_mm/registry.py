"""The scope `crack_mm`, in which `LoadImageFromFile` is our own reader.

`MMSegInferencer` insists on a step of that name, and the stock one reads photos by other rules.
"""

from mmengine.registry import Registry
from mmseg import registry

TRANSFORMS = Registry(
    "transform", parent=registry.TRANSFORMS, scope="crack_mm", locations=["crack_mm.datasets"]
)

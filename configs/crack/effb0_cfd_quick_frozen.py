# For use without TTA: ending with fixed batch statistics gives far fewer false alarms.
_base_ = "effb0_cfd_quick.py"

custom_hooks = [dict(type="FreezeNormsHook")]

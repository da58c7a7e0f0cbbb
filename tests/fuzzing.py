"""Random changes to JSON values."""

from copy import deepcopy

ODD = [
    *(None, True, 0, -1, 1, 7, 0.5, 1e-300, 1e30, 10**30, float("inf"), float("nan")),
    *("", "x", "../../x.png", "\0", "mask", "undo", "AAAAAAAAAAA=", [], [[]], [0], [1, 2], {}),
]


def mutated(value, rng):
    """With up to three of its parts replaced, removed or repeated."""
    value = deepcopy(value)
    for _ in range(rng.randint(1, 3)):
        if places := list(_places(value)):
            holder, key = rng.choice(places)
            change = rng.random()
            if change < 0.15:
                del holder[key]
            elif change < 0.25 and isinstance(holder, list):
                holder.append(deepcopy(holder[key]))
            else:
                holder[key] = deepcopy(rng.choice(ODD))
    return value


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])

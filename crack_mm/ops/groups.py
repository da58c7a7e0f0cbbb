"""Numbered things that are joined into groups, pair by pair."""

import numpy as np


class Groups:
    """A union-find. SciPy's connected components take a quarter of a second to import."""

    def __init__(self, count: int) -> None:
        self._leaders = list(range(count))

    def leader(self, member: int) -> int:
        leaders = self._leaders
        while leaders[member] != member:
            leaders[member] = leaders[leaders[member]]
            member = leaders[member]
        return int(member)

    def join(self, first: int, second: int) -> None:
        self._leaders[self.leader(second)] = self.leader(first)

    def numbers(self) -> np.ndarray:
        """Each member's group, counted from 0."""
        leaders = np.array([self.leader(member) for member in range(len(self._leaders))], int)
        return np.unique(leaders, return_inverse=True)[1]

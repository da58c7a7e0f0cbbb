"""Masks whose length and width are known. Points are complex: x + iy."""

import numpy as np

SIDE = 420
MIDDLE = complex(210.3, 209.6)
GRID = np.arange(SIDE)[None] + 1j * np.arange(SIDE)[:, None]


def bar(start, degrees, length, width):
    local = (GRID - start) * np.exp(1j * np.radians(degrees))
    return (
        (local.real >= 0)
        & (local.real < length)
        & (-width / 2 <= local.imag)
        & (local.imag < width / 2)
    )


def line(degrees, width, length=300):
    return bar(
        MIDDLE - length / 2 * np.exp(-1j * np.radians(degrees)), degrees, length, width
    ), length


def arc(degrees, width, radius=110, sweep=2.6):
    local = (GRID - MIDDLE) * np.exp(1j * np.radians(degrees))
    ring = (abs(local) >= radius - width / 2) & (abs(local) < radius + width / 2)
    return ring & (abs(np.angle(local)) < sweep / 2), radius * sweep


def fork(degrees, width, between=60):
    trunk, length = line(degrees, width, 360)
    return trunk | bar(MIDDLE, degrees + between, 170, width), length + 170


def cross(degrees, width):
    return line(degrees, width)[0] | line(degrees + 70, width)[0], 600

"""Matrices stored as 8-bit integers."""

from collections.abc import Mapping

import numpy as np

SCALE = ":scale"  # after a quantised matrix's name
MULTIPLIED_LEVELS = 63  # processors without VNNI overflow when they multiply weights of a full 8 bits


def quantised(name: str, matrix: np.ndarray, levels: int = 127) -> dict[str, np.ndarray]:
    """A matrix as whole numbers up to `levels` in size, and a scale for each row: a quarter of the bytes."""
    scale = np.maximum(abs(matrix).max(1), 1e-12) / levels
    return {name: np.rint(matrix / scale[:, None]).astype(np.int8), name + SCALE: scale}


def restored(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Stored arrays as floats again, quantised or not."""
    scales = {name: arrays[name + SCALE][:, None] if name + SCALE in arrays else 1 for name in arrays}
    return {name: a.astype(np.float32) * scales[name] for name, a in arrays.items() if not name.endswith(SCALE)}

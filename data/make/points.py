"""Generate dataset_1.mat to dataset_3.mat.

Usage: python data/make/points.py
"""

import numpy as np
from _common import write_mat

# Unlike default_rng, RandomState gives the same stream in every version of NumPy.
from numpy.random import RandomState


def separable(random: RandomState) -> tuple[np.ndarray, np.ndarray]:
    """Two bands, and one positive outlier that only a narrow margin can take in."""
    y = np.repeat([1, 0], 30)
    along = random.uniform(-1.7, 1.7, len(y))
    across = np.where(y, 1, -1) * (0.4 + np.abs(random.normal(0, 0.5, len(y))))
    along, across, y = np.append(along, -2.1), np.append(across, -0.4), np.append(y, 1)
    return np.c_[2.5 + 0.8 * along + 0.6 * across, 3 - 0.6 * along + 0.8 * across], y


def curved(random: RandomState) -> tuple[np.ndarray, np.ndarray]:
    """A wave, and an island of the lower class above it."""
    x = random.uniform(0, 1, (900, 2))
    above = x[:, 1] - 0.36 - 0.17 * np.sin(9 * x[:, 0])
    outside = np.hypot(x[:, 0] - 0.52, x[:, 1] - 0.76) - 0.15
    side = np.minimum(above, outside)
    clear = np.abs(side) > 0.012
    return x[clear], side[clear] > 0


def noisy(random: RandomState, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A gentle curve, near which the classes overlap."""
    x = random.uniform(-0.5, 0.5, (size, 2))
    side = x[:, 1] - 0.5 * x[:, 0] - 0.12 * np.sin(8 * x[:, 0])
    return x, side + random.normal(0, 0.07, size) > 0


def main() -> None:
    x, y = separable(RandomState(1))
    write_mat("dataset_1.mat", X=x.round(4), y=y.astype(np.uint8))
    x, y = curved(RandomState(2))
    write_mat("dataset_2.mat", X=x.round(4), y=y.astype(np.uint8))
    (x, y), (x_valid, y_valid) = noisy(RandomState(3), 240), noisy(RandomState(4), 200)
    write_mat(
        "dataset_3.mat",
        X=x.round(4),
        y=y.astype(np.uint8),
        Xval=x_valid.round(4),
        yval=y_valid.astype(np.uint8),
    )


if __name__ == "__main__":
    main()

"""高斯核：先验证核函数，再用它划分线性不可分的数据。"""

import numpy as np
import report
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from _data import load_samples
from _plots import plot_samples


def gaussian_kernel(a: list[float], b: list[float], sigma: float) -> float:
    """两个样本的相似度：重合时为 1，相距越远越接近 0。"""
    return np.exp(-np.sum(np.subtract(a, b) ** 2) / (2 * sigma**2))


def check_kernel(a: list[float], b: list[float], sigma: float) -> dict:
    """与 scikit-learn 对照，后者的参数是 γ = 1 / (2σ²)。"""
    return {
        "a": a,
        "b": b,
        "sigma": sigma,
        "ours": gaussian_kernel(a, b, sigma),
        "library": rbf_kernel([a], [b], gamma=1 / (2 * sigma**2)).item(),
    }


def main() -> None:
    params = report.params()
    x, y = load_samples("dataset_2.mat")
    plot_samples(x, y)
    report.figure("data")

    gamma = 1 / (2 * params["sigma"] ** 2)
    model = SVC(C=params["C"], kernel="rbf", gamma=gamma).fit(x, y)
    plot_samples(x, y, model)
    report.figure("boundary")

    right = model.predict(x) == y
    baseline = SVC(C=params["C"], kernel="linear").fit(x, y)
    report.record(
        check=check_kernel([1, 2, 1], [0, 4, -1], sigma=2),
        gamma=gamma,
        samples=len(y),
        right=right.sum(),
        accuracy=right.mean(),
        support=len(model.support_),
        linear_accuracy=baseline.score(x, y),
    )


if __name__ == "__main__":
    main()

"""网格搜索：在验证集上挑选高斯核 SVM 的 C 和 σ。"""

import numpy as np
import report
from sklearn.svm import SVC

from _data import load_samples
from _plots import draw_matrix, new_axes, plot_samples

Samples = tuple[np.ndarray, np.ndarray]


def fit(train: Samples, c: float, sigma: float) -> SVC:
    """在训练集上拟合一个高斯核 SVM。"""
    return SVC(C=c, kernel="rbf", gamma=1 / (2 * sigma**2)).fit(*train)


def search(train: Samples, valid: Samples, values: list[float]) -> np.ndarray:
    """返回验证误差矩阵：第 i 行第 j 列对应 C = values[i]、σ = values[j]。"""
    x, y = valid
    errors = np.empty((len(values), len(values)))
    for i, c in enumerate(values):
        for j, sigma in enumerate(values):
            errors[i, j] = np.mean(fit(train, c, sigma).predict(x) != y)
    return errors


def explore(name: str, train: Samples, valid: Samples, values: list[float]) -> None:
    """搜索一个空间，记录最优参数并画出它的决策边界。"""
    errors = search(train, valid, values)
    # 误差并列最小时，取最先遇到的一组（C 在外层循环）
    ties = [(values[i], values[j]) for i, j in np.argwhere(errors == errors.min())]
    c, sigma = ties[0]
    model = fit(train, c, sigma)
    plot_samples(*train, model)
    report.figure(name)

    summary = {
        "best": {"error": errors.min(), "C": c, "sigma": sigma, "gamma": model.gamma},
        "ties": ties,
        "wrong": round(errors.min() * len(valid[1])),
        "worst": errors.max(),
        "train_error": 1 - model.score(*train),
    }
    report.record(**{name: summary})
    if name == "first":
        plot_errors(errors, values)
        report.figure("errors")


def plot_errors(errors: np.ndarray, values: list[float]) -> None:
    """验证误差的热力图，框出误差最小的格子。"""
    ax = new_axes()
    draw_matrix(ax, 100 * errors, [f"{value:g}" for value in values], ".3g")
    for i, j in np.argwhere(errors == errors.min()):
        ax.fill([j, j + 1, j + 1, j], [i, i, i + 1, i + 1], fill=False, lw=1.1)
    ax.set(xlabel="核宽度 σ", ylabel="惩罚系数 C")


def main() -> None:
    params = report.params()
    train = load_samples("dataset_3.mat")
    valid = load_samples("dataset_3.mat", "Xval", "yval")
    for name, samples in ("train", train), ("valid", valid):
        plot_samples(*samples)
        report.figure(name)
    report.record(train_size=len(train[1]), valid_size=len(valid[1]))
    explore("first", train, valid, params["values"])
    explore("second", train, valid, params["other_values"])


if __name__ == "__main__":
    main()

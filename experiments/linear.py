"""线性 SVM：惩罚系数 C 怎样改变间隔和支持向量。"""

import matplotlib.pyplot as plt
import numpy as np
import report
from sklearn.svm import SVC

from _data import load_samples
from _plots import add_legend, draw_boundary, draw_samples, plot_samples


def summarise(model: SVC, x: np.ndarray, y: np.ndarray) -> dict:
    """一个模型的训练结果；间隔宽度为 2 / ||w||。"""
    right = model.predict(x) == y
    return {
        "C": model.C,
        "right": right.sum(),
        "accuracy": right.mean(),
        "support": len(model.support_),
        "margin": 2 / np.linalg.norm(model.coef_),
        "missed": x[~right],
    }


def plot_sweep(models: list[SVC], x: np.ndarray, y: np.ndarray) -> None:
    """每行两幅，画出各个 C 的决策边界。"""
    rows = (len(models) + 1) // 2
    figure = plt.figure(figsize=(5.8, 2.15 * rows))
    for number, model in enumerate(models, start=1):
        ax = figure.add_subplot(rows, 2, number, title=f"C = {model.C}")
        draw_samples(ax, x, y)
        draw_boundary(ax, model)
        ax.label_outer()
    add_legend(ax)


def main() -> None:
    params = report.params()
    x, y = load_samples("dataset_1.mat")
    plot_samples(x, y)
    report.figure("data")

    pair = [SVC(C=c, kernel="linear").fit(x, y) for c in sorted(params["compare"])]
    for name, model in zip(("soft", "hard"), pair, strict=True):
        plot_samples(x, y, model)
        report.figure(name)
        report.record(**{name: summarise(model, x, y)})

    sweep = [SVC(C=c, kernel="linear").fit(x, y) for c in sorted(params["sweep"])]
    plot_sweep(sweep, x, y)
    report.figure("sweep")
    report.record(
        samples=len(y),
        positives=np.count_nonzero(y),
        sweep=[summarise(model, x, y) for model in sweep],
    )


if __name__ == "__main__":
    main()

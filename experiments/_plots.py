"""各实验共用的绘图函数。类别靠形状区分，黑白打印也能看清。"""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from sklearn.svm import SVC


def new_axes() -> Axes:
    """新建一幅半个版心宽的图。"""
    return plt.subplots(figsize=(3.05, 2.65))[1]


def draw_samples(ax: Axes, x: np.ndarray, y: np.ndarray) -> None:
    """正类画成十字，负类画成圆点。"""
    size = 4.5 if len(y) < 400 else 3
    ax.plot(*x[y == 1].T, "+", color="C0", ms=size, mew=0.9, label="正类")
    ax.plot(*x[y == 0].T, "o", color="C1", ms=size * 0.8, mew=0, label="负类")
    ax.set(xlabel="特征 1", ylabel="特征 2")


def draw_boundary(ax: Axes, model: SVC) -> None:
    """画出 f(x) = 0；线性核再画出间隔边界 f(x) = ±1 并圈出支持向量。"""
    linear = model.kernel == "linear"
    steps = 2 if linear else 80  # 线性函数由四个角上的值完全确定
    u, v = np.meshgrid(
        np.linspace(*ax.get_xlim(), steps), np.linspace(*ax.get_ylim(), steps)
    )
    f = model.decision_function(np.c_[u.ravel(), v.ravel()]).reshape(u.shape)
    ax.autoscale(False)
    ax.contourf(u, v, f, [0, np.inf], colors="#e9f0f7", zorder=0)
    ax.contour(u, v, f, [0], colors="k", linewidths=1.2)
    if linear:
        ax.contour(u, v, f, [-1, 1], colors="0.35", linewidths=0.7, linestyles="--")
        ax.plot(*model.support_vectors_.T, "ko", ms=8, mew=0.6, mfc="none",
                label="支持向量")


def add_legend(ax: Axes) -> None:
    """图例放在整幅图的上方，不遮挡样本。"""
    ax.figure.legend(
        *ax.get_legend_handles_labels(), loc="outside upper center", ncols=3,
        frameon=False, borderpad=0, handletextpad=0.1, columnspacing=1,
    )


def plot_samples(x: np.ndarray, y: np.ndarray, model: SVC | None = None) -> None:
    """新建一幅散点图；给出模型时叠加它的决策边界。"""
    ax = new_axes()
    draw_samples(ax, x, y)
    if model is not None:
        draw_boundary(ax, model)
    add_legend(ax)


def draw_matrix(ax: Axes, matrix: np.ndarray, ticks: list[str], form: str) -> None:
    """带数值的方阵热力图，数值越大颜色越深。"""
    top = matrix.max() or 1
    ax.pcolormesh(matrix, cmap="Blues", vmin=0, vmax=top, ec="w", lw=0.5)
    for (row, column), value in np.ndenumerate(matrix):
        color = "w" if value > 0.6 * top else "k" if value else "0.55"
        ax.text(column + 0.5, row + 0.5, format(value, form), color=color,
                size=8, ha="center", va="center", in_layout=False)
    centres = np.arange(len(ticks)) + 0.5
    ax.set_xticks(centres, ticks)
    ax.set_yticks(centres, ticks)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.invert_yaxis()

"""玻璃分类：比较四种核函数，以及特征标准化的作用。"""

from pathlib import Path
from timeit import repeat

import numpy as np
import report
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from _data import describe
from _plots import draw_matrix, new_axes

KERNELS = {"linear": "线性核", "rbf": "高斯核", "poly": "多项式核",
           "sigmoid": "Sigmoid 核"}
CLASSES = {1: "建筑窗（浮法）", 2: "建筑窗（非浮法）", 3: "车窗（浮法）",
           4: "车窗（非浮法）", 5: "容器", 6: "餐具", 7: "前照灯"}


def load_glass(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """各处下载的文件表头不一，有的还多一列序号，所以按位置取最后十列。"""
    table = report.read_table(path)
    if table.shape[1] not in (10, 11) or not table.iloc[:, -1].isin(CLASSES).all():
        raise ValueError(f"{path} 应依次为序号（可省）、9 个特征和类别（1 到 7）")
    x = table.iloc[:, -10:-1].to_numpy(float)
    if np.isnan(x).any():
        raise ValueError(f"{path} 的第 {np.isnan(x).any(1).argmax() + 1} 个样本缺值")
    return x, table.iloc[:, -1].to_numpy(int)


def make_model(kernel: str, scaled: bool, c: float) -> Pipeline:
    """标准化放在流水线里，均值和方差就只会从训练数据中估计。"""
    return make_pipeline(StandardScaler() if scaled else None, SVC(C=c, kernel=kernel))


def assess(model: Pipeline, train: tuple, test: tuple, folds: int) -> dict:
    """训练一个模型，给出耗时（三次中最短的一次）和三种准确率。"""
    seconds = min(repeat(lambda: model.fit(*train), number=1, repeat=3))
    return {
        "milliseconds": 1000 * seconds,
        "train": model.score(*train),
        "cv": cross_val_score(model, *train, cv=folds).mean(),
        "test": model.score(*test),
    }


def analyse_errors(y: np.ndarray, guess: np.ndarray, labels: np.ndarray) -> None:
    """混淆矩阵；每行除以该类的样本数，再把对角线置零，就是误差矩阵。"""
    confusion = confusion_matrix(y, guess, labels=labels)
    sizes = confusion.sum(axis=1)
    mistakes = confusion - np.diag(confusion.diagonal())
    rates = mistakes / np.maximum(sizes, 1)[:, np.newaxis]
    for name, matrix, form in ("confusion", confusion, "d"), ("errors", rates, ".2f"):
        ax = new_axes()
        draw_matrix(ax, matrix, [str(label) for label in labels], form)
        ax.set(xlabel="预测类别", ylabel="真实类别")
        report.figure(name)
    i, j = np.unravel_index(mistakes.argmax(), mistakes.shape)
    report.record(
        confusion=confusion,
        error_matrix=rates,
        wrong=mistakes.sum(),
        commonest={"truth": labels[i], "guess": labels[j], "count": mistakes[i, j]},
        fewest_tested=sizes[sizes > 0].min(),
    )


def main() -> None:
    params = report.params()
    path = Path(params["file"])
    x, y = load_glass(path)
    x_train, x_test, y_train, y_test = train_test_split(
        x, y, test_size=params["test_size"], random_state=params["seed"]
    )
    train, test = (x_train, y_train), (x_test, y_test)

    rows = []
    for scaled in False, True:
        for kernel, name in KERNELS.items():
            model = make_model(kernel, scaled, params["C"])
            inputs = "标准化" if scaled else "原始"
            row = {"kernel": kernel, "name": name, "scaled": scaled, "inputs": inputs}
            rows.append(row | assess(model, train, test, params["folds"]))

    best = max(rows, key=lambda row: row["cv"])  # 测试集不参与选择
    model = make_model(best["kernel"], best["scaled"], params["C"]).fit(*train)
    analyse_errors(y_test, model.predict(x_test), np.unique(y))
    report.record(
        file=describe(path, "玻璃分类", f"{len(x)} × {x.shape[1]}"),
        classes=[
            {"label": label, "name": name, "count": np.sum(y == label)}
            for label, name in CLASSES.items()
        ],
        train_size=len(y_train),
        test_size=len(y_test),
        means=x.mean(axis=0),
        kernels=rows,
        best=best,
    )


if __name__ == "__main__":
    main()

"""垃圾邮件分类：预处理、提取特征、训练、判别。"""

import matplotlib.pyplot as plt
import numpy as np
import report
from sklearn.metrics import precision_recall_fscore_support
from sklearn.svm import SVC

from _data import load_samples, read_text
from _email import features, preprocess, word_indices

# 样例邮件及其真实类别，True 表示垃圾邮件
EMAILS = {
    "emailSample1.txt": False,
    "emailSample2.txt": False,
    "spamSample1.txt": True,
    "spamSample2.txt": True,
}
CLASSES = {False: "正常邮件", True: "垃圾邮件"}
TOP = 15


def load_vocabulary(size: int) -> list[str]:
    """词表每行是“编号 词干”，必须与特征矩阵的各列一一对应。"""
    fields = read_text("vocab.txt").split()
    numbers, words = fields[0::2], fields[1::2]
    if numbers != [str(i + 1) for i in range(size)] or len(words) != size:
        raise ValueError(f"data/vocab.txt 每行应为“编号 词干”，编号从 1 到 {size}")
    return words


def show_example(name: str, vocabulary: list[str]) -> dict:
    """打印一封邮件变成特征向量的过程。"""
    stems = preprocess(read_text(name))
    indices = word_indices(stems, vocabulary)
    vector = features(indices, len(vocabulary))
    print(f"[1] 预处理 {name}")
    print("词干:", *stems)
    print("编号:", *indices)
    print(f"\n[2] 特征向量\n{vector}，共 {vector.size} 维，{vector.sum()} 个分量为 1")
    return {"name": name, "stems": len(stems), "indices": indices, "ones": vector.sum()}


def train(x: np.ndarray, y: np.ndarray, c: float) -> tuple[np.ndarray, float]:
    """训练线性 SVM，返回 w 和 b。一次算出全部内积，比逐对计算快得多。"""
    x = x.astype(np.float32)  # 内积都是不大的整数，单精度没有误差
    model = SVC(C=c, kernel="precomputed").fit(x @ x.T, y)
    return model.dual_coef_[0] @ x[model.support_], model.intercept_[0]


def evaluate(name: str, y: np.ndarray, guess: np.ndarray) -> dict:
    """以垃圾邮件为正类的各项指标。"""
    precision, recall, f1, _ = precision_recall_fscore_support(
        y, guess, average="binary"
    )
    accuracy = np.mean(guess == y)
    print(f"{name}准确率: {100 * accuracy:g}%")
    return {
        "name": name,
        "size": len(y),
        "spam_share": y.mean(),
        "accuracy": accuracy,
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "false_alarms": np.sum(guess & (y == 0)),
        "misses": np.sum(~guess & (y == 1)),
    }


def plot_weights(words: np.ndarray, weights: np.ndarray) -> None:
    """两端权重最大的词；传入的数组已按权重从大到小排列。"""
    _, (left, right) = plt.subplots(1, 2, figsize=(6.1, 2.9))
    left.barh(words[:TOP], weights[:TOP], color="C0")
    right.barh(words[::-1][:TOP], weights[::-1][:TOP], color="C1")
    for ax, spam in (left, True), (right, False):
        ax.set(title=f"指向{CLASSES[spam]}", xlabel="权重", ylim=(TOP - 0.4, -0.6))
        ax.tick_params(axis="y", length=0)
    right.yaxis.tick_right()


def judge(name: str, vocabulary: list[str], w: np.ndarray, b: float) -> dict:
    """决策值大于 0 即判为垃圾邮件。"""
    indices = word_indices(preprocess(read_text(name)), vocabulary)
    value = float(features(indices, len(vocabulary)) @ w + b)
    print(f"{name:<17} 决策值 {value:+.3f}  {CLASSES[value > 0]}")
    return {"name": name, "value": value, "right": (value > 0) == EMAILS[name]}


def main() -> None:
    x, y = load_samples("spamTrain.mat")
    x_test, y_test = load_samples("spamTest.mat", "Xtest", "ytest")
    vocabulary = load_vocabulary(x.shape[1])
    report.record(
        vocabulary=len(vocabulary), example=show_example("emailSample1.txt", vocabulary)
    )

    print("\n[3] 训练")
    w, b = train(x, y, report.params()["C"])
    report.record(
        train=evaluate("训练集", y, x @ w + b > 0),
        test=evaluate("测试集", y_test, x_test @ w + b > 0),
    )
    order = np.argsort(-w, kind="stable")
    words = np.array(vocabulary)[order]
    print(f"权重最大的 {TOP} 个词:", *words[:TOP])
    report.record(spam_words=words[:TOP], ham_words=words[::-1][:TOP])
    plot_weights(words, w[order])
    report.figure("weights")

    print("\n[4] 判别")
    report.record(verdicts=[judge(name, vocabulary, w, b) for name in EMAILS])


if __name__ == "__main__":
    main()

"""实验环境：软件版本，以及各数据文件的规模和来源。"""

import platform
from importlib.metadata import version

import report

from _data import DATA, describe, load_samples, read_text

LIBRARIES = ["NumPy", "SciPy", "scikit-learn", "NLTK", "Matplotlib"]
MATRICES = [
    ("dataset_1.mat", "线性 SVM", "X", "y"),
    ("dataset_2.mat", "高斯核 SVM", "X", "y"),
    ("dataset_3.mat", "参数搜索：训练", "X", "y"),
    ("dataset_3.mat", "参数搜索：验证", "Xval", "yval"),
    ("spamTrain.mat", "邮件分类：训练", "X", "y"),
    ("spamTest.mat", "邮件分类：测试", "Xtest", "ytest"),
]
TEXTS = {
    "vocab.txt": "词表",
    "emailSample1.txt": "正常邮件样例",
    "emailSample2.txt": "正常邮件样例",
    "spamSample1.txt": "垃圾邮件样例",
    "spamSample2.txt": "垃圾邮件样例",
}


def main() -> None:
    files = []
    for name, use, x_name, y_name in MATRICES:
        rows, columns = load_samples(name, x_name, y_name)[0].shape
        files.append(describe(DATA / name, use, f"{rows} × {columns}"))
    for name, use in TEXTS.items():
        lines = read_text(name).strip().splitlines()
        files.append(describe(DATA / name, use, f"{len(lines)} 行"))
    report.record(
        python=platform.python_version(),
        libraries={name: version(name) for name in LIBRARIES},
        files=files,
    )


if __name__ == "__main__":
    main()

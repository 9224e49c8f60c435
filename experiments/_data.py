"""读取数据文件，并核对它们的来源。"""

import hashlib
import json
from pathlib import Path

import numpy as np
from charset_normalizer import from_path
from scipy.io import loadmat

DATA = Path("data")


def load_samples(
    name: str, x_name: str = "X", y_name: str = "y"
) -> tuple[np.ndarray, np.ndarray]:
    """从 .mat 文件取出样本矩阵（每行一个样本）和 0/1 标签。"""
    path = DATA / name
    with path.open("rb") as file:
        try:
            content = loadmat(file)
        except NotImplementedError:
            raise ValueError(
                f"{path} 是 v7.3 格式，请在 MATLAB 中用 save -v7 重新保存"
            ) from None
        except Exception as error:  # 文件坏在哪里，SciPy 抛出的异常类型就不同
            raise ValueError(f"{path} 不是 .mat 文件，或已损坏：{error}") from None
    found = [key for key in content if not key.startswith("__")]
    for key in (x_name, y_name):
        if key not in found:
            raise ValueError(f"{path} 中没有变量 {key}，只有 {found}")
    x, y = content[x_name], content[y_name].ravel()
    if x.shape[0] != len(y) or set(y) != {0, 1}:
        raise ValueError(f"{path}：{y_name} 应为 {x_name} 每行的标签，0 和 1 都要有")
    return x, y


def read_text(name: str) -> str:
    """读取文本文件，编码由 charset_normalizer 判定。"""
    match = from_path(DATA / name).best()
    if match is None or not str(match).strip():
        raise ValueError(f"{DATA / name} 是空文件，或者不是文本文件")
    return str(match)


def fingerprint(path: Path) -> str:
    """文件内容的摘要；Git 在 Windows 上会改写换行符，所以先统一。"""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def describe(path: Path, use: str, size: str) -> dict[str, str]:
    """数据表中的一行。来源按内容查找，被替换的文件不会沿用原来的出处。"""
    sources = json.loads((DATA / "sources.json").read_bytes())
    source = sources.get(fingerprint(path), "自备文件")
    return {"name": path.name, "use": use, "size": size, "source": source}

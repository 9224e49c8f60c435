"""把邮件正文变成词干序列，再变成特征向量。"""

import re
import unicodedata
from functools import cache

import numpy as np
from nltk.stem.porter import PorterStemmer

# 按顺序替换：具体的数字、网址和邮箱各不相同，有用的只是“出现过”
RULES = [
    (r"<[^<>]+>", " "),
    (r"[0-9]+", "number"),
    (r"https?://\S*", "httpaddr"),
    (r"(?<!\S)\S+@\S+", "emailaddr"),
    (r"\$+", "dollar"),
]

# 词表里是 monei、bui、dai；NLTK 的默认模式会保留 money、buy、day，对不上
stem = cache(PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem)


def preprocess(text: str) -> list[str]:
    """转小写、归一化、分词，再提取词干。"""
    text = unicodedata.normalize("NFKC", text).lower()  # 全角字符并入半角
    for pattern, replacement in RULES:
        text = re.sub(pattern, replacement, text)
    return [stem(word) for word in re.findall(r"[a-z]+", text)]


def word_indices(stems: list[str], vocabulary: list[str]) -> list[int]:
    """各词干在词表中的编号（从 1 开始），词表以外的词略去。"""
    numbers = {word: number for number, word in enumerate(vocabulary, start=1)}
    return [numbers[word] for word in stems if word in numbers]


def features(indices: list[int], size: int) -> np.ndarray:
    """0/1 特征向量：编号为 i 的词对应下标 i - 1。"""
    vector = np.zeros(size, dtype=np.uint8)
    vector[np.array(indices, dtype=int) - 1] = 1
    return vector

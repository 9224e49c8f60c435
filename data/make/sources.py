"""Write sources.json, by which the report recognises the bundled files.

Usage: python data/make/sources.py

Run it only on the bundled files: it credits whatever is in data/ to the sources below.
"""

import json

from _common import DATA, write_lines
from _data import fingerprint

SOURCES = {
    "程序生成": ["dataset_1.mat", "dataset_2.mat", "dataset_3.mat"],
    "SpamAssassin 语料": ["spamTrain.mat", "spamTest.mat", "vocab.txt"],
    "自编样例": ["emailSample1.txt", "emailSample2.txt", "spamSample1.txt", "spamSample2.txt"],
    "UCI 数据集": ["glass.csv"],
}


def main() -> None:
    known = {fingerprint(DATA / name): source for source in SOURCES for name in SOURCES[source]}
    write_lines("sources.json", [json.dumps(known, ensure_ascii=False, indent=2)])


if __name__ == "__main__":
    main()

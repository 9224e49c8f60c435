"""Convert UCI Glass Identification, as the R package mlbench ships it, to glass.csv.

Usage: python data/make/glass_table.py Glass.rda

Glass.rda is in Debian's r-cran-mlbench. Reading it needs the Python package rdata.
"""

import sys

import rdata
from _common import write_lines


def main(path: str) -> None:
    table = rdata.read_rda(path, default_encoding="ascii")["Glass"]
    rows = [",".join(f"{float(cell):g}" for cell in row) for row in table.itertuples(index=False)]
    write_lines("glass.csv", [",".join(table.columns), *rows])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])

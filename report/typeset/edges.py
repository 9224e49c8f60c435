"""Find content that is cut off by the edge of its page.

TeX's "Overfull" says only that a box is too small, not where it lies. SyncTeX knows the position
and the source line of nearly everything, but not what is scaled or turned afterwards. So it names
the suspects, and the PDF itself decides.
"""

import re
from collections.abc import Iterator

from report.diagnostics import Diagnostic
from report.typeset import synctex
from report.typeset.places import Place, Places

_TOLERANCE = 2.0  # points
_REMEDIES = {
    "right": r"make it narrower (width=\linewidth), or let it break",
    "left": "make it narrower, or move it to the right",
    "bottom": "make it shorter; table() breaks a long table across pages",
}


def cut_off(log: str, places: Places) -> Iterator[Diagnostic]:
    paper = re.search(r"report-paper (\d+) (\d+)", log)
    raw = places.folder.tex / "report.synctex"
    if not paper or not raw.exists():
        return
    data = raw.read_bytes()
    right, bottom = (_about_or_above(int(size)) for size in paper.groups())
    suspect = re.compile(
        rb":(?:(?P<right>%b),|(?P<left>-\d{6,}),|\d+,(?P<bottom>%b)\b)" % (right, bottom)
    )
    names = synctex.input_names(data, places.folder)
    suspects: dict[tuple[int, str], Place] = {}
    for page in re.finditer(rb"\n\{(\d+)\r?\n", data):
        for found in suspect.finditer(data, page.end(), data.find(b"\n}", page.end())):
            start = data[data.rfind(b"\n", 0, found.start()) + 1 : found.start()]
            link = re.fullmatch(rb"[^xr](\d+),(\d+)", start)  # those two have no line of their own
            if link and places.is_users(name := names.get(link[1], "")):
                key = (int(page[1]), str(found.lastgroup))
                if key not in suspects:
                    suspects[key] = places.last_text((name, int(link[2])))
    # A rule or a background may reach past the edge on purpose, but then TeX has no complaint.
    shapes_count = bool(re.search(r"Overfull|Float too large", log))
    for (number, edge), place in list(suspects.items())[:200]:
        if (beyond := _overhang(places, number, edge, shapes_count)) > _TOLERANCE:
            message = f"this runs {beyond / 72 * 25.4:.0f} mm past the {edge} edge of page {number}"
            yield places.diagnostic(message, place, _REMEDIES[edge])


def _about_or_above(size: int) -> bytes:
    """Match every number of scaled points from a little below ``size`` upwards."""
    millions = min(max(size // 10**6 - 1, 10), 99)
    return rb"(?:%d[%d-9]|[%d-9]\d)\d{6}|\d{9,}" % (
        millions // 10,
        millions % 10,
        min(millions // 10 + 1, 9),
    )


def _overhang(places: Places, number: int, edge: str, shapes_count: bool) -> float:
    import pypdfium2

    pdf = pypdfium2.PdfDocument((places.folder.tex / "report.pdf").read_bytes())
    try:
        page = pdf[number - 1]
        left, bottom, right, _ = page.get_mediabox()
        boxes = [
            item.get_bounds()
            for item in page.get_objects(max_depth=1)
            if shapes_count or item.type != pypdfium2.raw.FPDF_PAGEOBJ_PATH
        ]
    finally:
        pdf.close()
    beyond = [{"left": left - b[0], "bottom": bottom - b[1], "right": b[2] - right} for b in boxes]
    return float(max((each[edge] for each in beyond), default=0))

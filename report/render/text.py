"""Text from data, written so that TeX prints exactly those characters."""

import functools
import itertools
import re
import unicodedata

_ANSI = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|[()][0-9A-B])")
_SPACES = re.compile(r"[^\S\xa0\u3000]+")
_VARIATION = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")

# Characters that xeCJK sets, and that are two columns wide.
WIDE = "\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6"
WIDE += "\U00020000-\U0003ffff"
_WIDE = re.compile(f"[{WIDE}]")
# One character with its accents, or a right-to-left word, which must stay in one piece.
_UNIT = re.compile("[\u0590-\u08ff]+|.[\u0300-\u036f]*")
_EVERY_FONT_HAS = re.compile(f"[\0-\xff{WIDE}‘’“”–—…]")

# What PyLaTeX leaves to TeX's ligatures, or turns into an accent.
_MORE_ESCAPES = {
    "'": r"\textquotesingle{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "*": "{*}",
}
_LONE_HYPHEN = re.compile(r"(?<=\w)\{-\}(?=\w)")  # cannot become a dash, so needs no braces
BREAK = r"\ReportBreak{}"


def visible(text: str) -> str:
    """Drop colour codes, control characters and other things that have no shape."""
    if not text.isprintable():
        hidden = ("Cc", "Cf", "Cs")
        text = "".join(
            c
            for c in _ANSI.sub("", text)
            if c in "\t\n\v\f\r" or unicodedata.category(c) not in hidden
        )
    return text if text.isascii() else unicodedata.normalize("NFC", _VARIATION.sub("", text))


def columns(text: str) -> int:
    return len(text) if text.isascii() else len(text) + len(_WIDE.findall(text))


@functools.cache
def _escape_unit(unit: str) -> str:
    if unit.isascii() and unit.isalnum():
        return unit
    if len(unit) > 1 or not _EVERY_FONT_HAS.match(unit):
        if unit[0].isascii() and not unit[0].isalpha():
            return "".join(map(_escape_unit, unit))
        return rf"\ReportChar{{{unit}}}"
    from pylatex.utils import escape_latex

    return _MORE_ESCAPES.get(unit) or str(escape_latex(unit))


def _escape_word(word: str, longest: int) -> str:
    if len(word) <= longest and word.isalnum() and word.isascii():
        return word
    units = map(_escape_unit, word if word.isascii() else _UNIT.findall(word))
    if len(word) > longest and re.search(f"[^{WIDE}]{{{longest + 1}}}", word):
        # The line ends keep each line of LaTeX within TeX's input buffer.
        return "".join(
            unit if n == 0 else f"{BREAK}%\n{unit}" if n % 2000 == 0 else BREAK + unit
            for n, unit in enumerate(units)
        )
    return _LONE_HYPHEN.sub("-", "".join(units)).replace(",,", ",{},{}")


def escape_text(text: str, longest: int = 24) -> str:
    """Escape for running text. A word of more than ``longest`` characters may break anywhere."""
    words = _SPACES.split(visible(text))
    pieces = [_escape_word(words[0], longest)]
    for number, (before, word) in enumerate(itertools.pairwise(words), 1):
        # xeCJK would swallow a plain space after a hanzi.
        space = "\\ " if word and not before[-1:].isascii() else " " if number % 500 else " %\n"
        pieces += [space, _escape_word(word, longest)]
    return "".join(pieces)


def escape_code(text: str) -> str:
    """Escape one line of a listing, keeping every space."""
    return "\\ ".join(_escape_word(word, 44) for word in re.split(r"[^\S\u3000]", text))

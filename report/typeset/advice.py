"""Plain words and remedies for what TeX says."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from report.diagnostics import did_you_mean, suggest

_PROVIDERS = {
    "amsmath": "text eqref dfrac tfrac boldsymbol operatorname align align* gather cases pmatrix "
    "bmatrix aligned equation* split",
    "amssymb": "mathbb checkmark leqslant geqslant varnothing",
    "amsthm": "proof theoremstyle",
    "siunitx": "SI si qty num unit ang",
    "multirow": "multirow",
    "makecell": "makecell",
    "tabularx": "tabularx",
    "hyperref": "url href autoref",
    "cleveref": "cref Cref",
    "xcolor": "textcolor color definecolor",
    "tikz": "tikzpicture tikz usetikzlibrary",
    "listings": "lstlisting lstinline lstset lstinputlisting",
    "subfig": "subfloat",
    "wrapfig": "wrapfigure",
    "mhchem": "ce",
    "bm": "bm",
    "natbib": "citep citet",
    "biblatex": "printbibliography addbibresource",
}
_COMMON = """VAR BLOCK section subsection subsubsection paragraph textbf textit texttt emph item
includegraphics caption label ref cite begin end centering input footnote frac sqrt alpha beta gamma
sigma lambda times toprule midrule bottomrule usepackage newcommand textwidth linewidth appendix
mathbf mathrm figure table itemize enumerate equation tabular center CodeReference analyze"""
_SUBFIGURES = (
    r"SEU-AI-Report loads subfig: write \subfloat[caption]{...}; elsewhere, use subcaption"
)
_SIGNS = {
    "Missing $ inserted": r"_ and ^ belong between $...$; in text write \_, and close every $",
    "Misplaced alignment tab": r"in text write \&",
    "macro parameter character": r"in text write \#",
    "Not in outer par mode": "table(caption=...) makes its own float: take it out of the other",
    "Too many }": "this } closes nothing",
    "no legal \\end": r"\end{document} is missing",
    "invalid in math mode": r"text inside $...$ goes in \text{...}",
    "Option clash": r"the class loads it first: put \PassOptionsToPackage above \documentclass",
    "in cooperation with the subfig": _SUBFIGURES,
    "while scanning use of": "a { on this line is never closed",
    "Double superscript": r"put the first power in brackets: (\VAR{x|sci})^2",
    "shell-escape": "TeX may not run programs here; do that work in an experiment",
}


@dataclass(frozen=True)
class Advice:
    message: str
    word: str = ""  # what to look for in the source, near the line that TeX names
    hints: tuple[str, ...] = ()


def advise(message: str, context: str, names: Iterable[str]) -> Advice:
    """``context`` is what TeX printed under the message; ``names`` are the document's files."""
    message = re.sub(r"^(! )?LaTeX Error: ", "", message).removesuffix(".")
    if message == "Undefined control sequence":
        command = re.findall(r"\\(?:[^\W\d_]|@)+|\\.", context.split("\n")[0])[-1:] or [""]
        return Advice(
            f"undefined command {command[0]}", command[0], _provider(command[0][1:], "\\")
        )
    if found := re.match(r"Environment (\S+) undefined", message):
        return Advice(
            f"undefined environment {found[1]}", f"{{{found[1]}}}", _provider(found[1], "")
        )
    if found := re.match(r"Missing character: There is no (.+?) \(.*?in font (.*?)!?$", message):
        return missing_character(found[1], found[2])
    if found := re.search(r"(?:File `|load picture or PDF file '|find file `)(.+?)'", message):
        return _missing_file(found[1].strip('"'), list(names))
    if found := re.search(r'The font "(.+?)" cannot be', message):
        hint = "install it, or remove the line so that the class chooses"
        return Advice(f'the font "{found[1]}" is not installed', found[1], (hint,))
    hints = tuple(hint for sign, hint in _SIGNS.items() if sign in message + context)
    if found := re.search(r"for package `?([\w-]+)", message):
        return Advice(message, found[1], hints)
    if message.startswith("Missing $"):
        return Advice(message, "_" * context.split("\n")[0].rstrip().endswith("_"), hints)
    sign = re.search(r"(?:tab|parameter) character (.)", message)
    return Advice(message, sign[1] if sign else "", hints)


def missing_character(character: str, font: str) -> Advice:
    if len(character) > 1:  # written as ^^e9
        character = chr(int(character.lstrip("^"), 16)) if len(character) > 3 else character[-1]
    hint = "replace it, or choose a font that has it; `report doctor` checks the fallback fonts"
    if font.isalnum():
        hint = r"this is a font for mathematics: put text inside \text{...}"
    font = re.sub(r"^\[|(\]|/OT|:).*", "", font)
    code = f"U+{ord(character):04X}"
    return Advice(f'the font {font} has no character "{character}" ({code})', character, (hint,))


def _provider(name: str, backslash: str) -> tuple[str, ...]:
    if name in ("subfigure", "subcaptionbox"):
        return (_SUBFIGURES,)
    if not name.isascii():
        return (f"put a space or {{}} after {backslash}{re.split('[^a-zA-Z]', name)[0]}",)
    for package, provided in _PROVIDERS.items():
        if name in provided.split():
            return (f"add \\usepackage{{{package}}} to the preamble",)
    return did_you_mean(backslash + name, (backslash + word for word in _COMMON.split()))


def _missing_file(name: str, names: list[str]) -> Advice:
    stem, _, suffix = name.rpartition(".")
    if suffix in ("sty", "cls", "bst", "bbx", "cbx"):
        from report.doctor import install_hint

        known = [*_PROVIDERS, "graphicx", "booktabs", "geometry", "SEU-AI-Report", "ctexart"]
        typo = did_you_mean(stem, known) if stem not in known else ()
        return Advice(f"TeX cannot find {name}", stem, (*typo, install_hint(name)))
    kinds = (".tex",) if suffix == "tex" else (".pdf", ".png", ".jpg", ".jpeg")
    choices = [each.removesuffix(".pdf") for each in names if each.lower().endswith(kinds)]
    return Advice(f'there is no file "{name}"', name.removesuffix(".tex"), suggest(name, choices))

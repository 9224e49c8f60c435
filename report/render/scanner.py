"""Read a template as LaTeX does, before Jinja sees it. Every line keeps its number.

This is what makes tags inert in comments, backslashes literal in strings, values fit their
surroundings (a label, a URL, a verbatim block), and ``\\input`` reach other templates.
"""

import re

from jinja2 import TemplateSyntaxError

_VERBATIM = r"[vV]erbatim\*?|lstlisting|minted|filecontents\*?|comment"
_FILES = "includegraphics|includepdf|lstinputlisting|verbatiminput|pythoncode|matlabcode"
_FILES += "|bibliography|addbibresource|pgfplotstableread|csvreader|csvautotabular"
_NAMES = "label|(?:eq|page|auto|name|sub|[cCv])?ref|num|SI|qty"
_NAMES += "|(?:no|up|text|paren|auto|foot|super|full|online)?cite(?:[pts]|al[pt]|author|year)?"
_TAG_START = r"\\(?:VAR|BLOCK)\{|<\#(?![\d\#])"
_TOKEN = re.compile(
    rf"""(?P<tag>{_TAG_START})
    | (?P<parameter><\#)
    | (?P<comment>%.*)
    | \\begin\s*\{{(?P<environment>{_VERBATIM})\}}
    | \\(?:verb\*?|lstinline(?:\[[^\]\n]*\])?)(?P<delimiter>[^a-zA-Z\s])
    | (?P<plotted>(?<=[\s\]+])table\s*(?:\[[^\]%]*\])?\s*\{{(?=[\w./-]+\.\w+\}}))
    | (?P<link>\\hyperref\[[^\]]*\])
    | \\(?:[gex]?def|(?:re)?newcommand\*?)\s*\\(?!VAR|BLOCK)[a-zA-Z]+
    | \\(?:(?P<url>url|href)|(?P<folders>graphicspath)
      |(?P<input>input|include)|(?P<file>{_FILES})|(?P<name>{_NAMES}))
      \*?(?:\s*\[(?P<options>[^\]%]*)\])?\s*\{{
    | \\(?:[a-zA-Z]+|.)
    | [{{}}]""",
    re.VERBOSE,
)
_TAG_OR_PARAMETER = re.compile(f"(?P<tag>{_TAG_START})|<#")
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_IN_TAG = re.compile(rf"{_STRING}|[{{}}]", re.DOTALL)
_BLOCK = re.compile(r"[-+]?\s*(?:(?P<opens>if|for|macro|call|filter)|end(?P<closes>\w+))\b")
# In prose, that is: not after = or a command, where a number is a setting.
_ENDS_IN_A_NUMBER = re.compile(
    r"(?:[^\x00-\x7f] ?|(?<![\\\w@])[a-zA-Z]+,? \(?)(?:\d[\d.]*|\\VAR\{(?!claim)[^{}]*\})\Z"
)
_END_RAW = re.compile(r"\\BLOCK\{[-+]?\s*endraw\s*[-+]?\}")
_REST_OF_LINE = re.compile(r"[ \t]*\n")
_LESS_HASH = '\\VAR{ "<"}#'  # as in \ifnum 1<#1


def prepare(source: str) -> str:
    scanner = _Scanner(source)
    prepared = scanner.latex()
    if scanner.open_blocks:  # Jinja would blame the last line of the file
        word, at = scanner.open_blocks[-1]
        raise scanner.fail(f"this {word} is never closed with \\BLOCK{{end{word}}}", at)
    return prepared


def _disarm(text: str) -> str:
    return re.sub(r"(\\VAR|\\BLOCK)(?=\{)|<(?=#)", r"\g<0> ", text)


def _raw_strings(code: str) -> str:
    """Double each backslash in a string, except one that protects the string's own quote."""

    def double(found: re.Match[str]) -> str:
        own = "\\" + found[0][0]
        return re.sub(
            r"(?s)\\.", lambda m: m[0] if m[0] == own else m[0].replace("\\", "\\\\"), found[0]
        )

    return re.sub(_STRING, double, code, flags=re.DOTALL)


class _Scanner:
    def __init__(self, source: str) -> None:
        self.source = source
        self.at = 0
        self.open_blocks: list[tuple[str, int]] = []

    def _take(self, end: int) -> str:
        text, self.at = self.source[self.at : end], end
        return text

    def fail(self, message: str, at: int) -> TemplateSyntaxError:
        return TemplateSyntaxError(message, self.source.count("\n", 0, at) + 1)

    def latex(self, until_brace: bool = False, through: str = "") -> str:
        """Read to the end, or up to the brace that closes the present argument."""
        out, depth = [], 0
        while found := _TOKEN.search(self.source, self.at):
            out.append(self._take(found.start()))
            if found[0] == "}" and until_brace and depth == 0:
                return "".join(out)
            if found["tag"]:
                out.append(self._tag(through))
            elif found["comment"] and through == "_url":
                out.append(self._take(self.at + 1))
            else:
                depth += {"{": 1, "}": -1}.get(found[0], 0)
                out.append(self._construct(found))
        return "".join(out) + self._take(len(self.source))

    def _construct(self, found: re.Match[str]) -> str:
        text = self._take(found.end())
        if found["comment"]:
            line = self.source[self.source.rfind("\n", 0, found.start()) + 1 : found.start()]
            per_cent = text.strip("% \t") and _ENDS_IN_A_NUMBER.search(line[-200:])
            return "\\VAR{_swallowed_line()}" * bool(per_cent) + _disarm(text)
        if found["parameter"]:
            return _LESS_HASH
        if environment := found["environment"]:
            end = f"\\end{{{environment}}}"
            if environment == "comment":
                return text + _disarm(self._take(max(self.source.find(end, self.at), self.at)))
            if environment.startswith("filecontents") and self.source[self.at :][:1] != "[":
                text += "[overwrite]"  # or the copy from an earlier build would win
            return text + self._verbatim(end)
        if delimiter := found["delimiter"]:
            return text + self._verbatim("}" if delimiter == "{" else delimiter)
        if found["link"]:
            return "\\hyperref" + _Scanner(text.removeprefix("\\hyperref")).latex(through="_name")
        kinds = ("url", "input", "file", "folders", "name")
        kind = "file" if found["plotted"] else next((kind for kind in kinds if found[kind]), None)
        if not kind:
            return text
        if options := found["options"]:
            text = text.replace(options, _Scanner(options).latex(), 1)
        argument = self.latex(until_brace=True, through="_url" if kind == "url" else "_name")
        if kind in ("input", "file", "folders"):
            argument = f"\\BLOCK{{set _path}}{argument}\\BLOCK{{endset}}\\VAR{{_{kind}(_path)}}"
        return text + argument + self._take(min(self.at + 1, len(self.source)))

    def _verbatim(self, end: str) -> str:
        out: list[str] = []
        through = f"_verbatim({end!r})"
        while (stop := self.source.find(end, self.at)) >= 0:
            found = _TAG_OR_PARAMETER.search(self.source, self.at, stop)
            if len(end) == 1 and "\n" in self.source[self.at : stop]:
                break  # not closed on its line: TeX will say so
            if not found:
                return "".join(out) + self._take(stop + len(end))
            out.append(self._take(found.start()))
            if found[0] == "<#":
                out.append(_LESS_HASH)
                self.at = found.end()
            else:
                out.append(self._tag(through))
        return "".join(out)

    def _tag(self, through: str) -> str:
        start = self.at
        if self.source.startswith("<#", start):
            if (end := self.source.find("#>", start)) < 0:
                raise self.fail("this <# comment is never closed with #>", start)
            return self._whole_line(start, self._take(end + 2)[:-2], "#>")
        opening, _, code = self._take(self._closing_brace(start))[:-1].partition("{")
        code = _raw_strings(code)
        if opening == "\\BLOCK":
            if code.strip("-+ ") == "raw" and (last := _END_RAW.search(self.source, self.at)):
                return f"\\BLOCK{{{code}}}{self._take(last.end())}"
            if found := _BLOCK.match(code):
                if found["opens"]:
                    self.open_blocks.append((found["opens"], start))
                elif [word for word, _ in self.open_blocks[-1:]] == [found["closes"]]:
                    self.open_blocks.pop()
            return self._whole_line(start, f"\\BLOCK{{{code}", "}")
        if through:
            return f"\\VAR{{({code})|{through}}}"
        # Keep the value from making a dash of two hyphens, or running into a command's name.
        before = self.source[max(0, start - 40) : start]
        if before.endswith("-"):
            return f"\\VAR{{({code})|_after_hyphen}}"
        guard = " " if re.search(r"\\[a-zA-Z]+\Z", before) else ""
        return f"{guard}\\VAR{{ {code}}}"  # the space keeps the sign of \VAR{-3}

    def _closing_brace(self, start: int) -> int:
        depth = 0
        for found in _IN_TAG.finditer(self.source, start):
            depth += {"{": 1, "}": -1}.get(found[0], 0)
            if found[0] == "}" and depth == 0:
                return found.end()
        raise self.fail("this tag is never closed: a } or a quote is missing", start)

    def _whole_line(self, start: int, tag: str, closing: str) -> str:
        """Move the line end into a tag that stands alone: a blank line would end the paragraph."""
        line = self.source[self.source.rfind("\n", 0, start) + 1 : start]
        alone = not re.sub(r"\\BLOCK\{[^{}]*\}", "", line).strip()
        rest = _REST_OF_LINE.match(self.source, self.at)
        if alone and rest and not tag.endswith(("-", "+")):
            tag += self._take(rest.end())
        return tag + closing

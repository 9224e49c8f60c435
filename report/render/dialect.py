"""Jinja, changed to speak LaTeX. This is the only file that knows Jinja's internals.

The parsed template is rewritten so that strings are LaTeX, printed values are escaped and lines
carry their origin. Each statement is compiled inside a ``try``, so that one mistake does not
hide the next.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, CompilerExit, Frame
from jinja2.visitor import NodeTransformer

from report.render import markup, origins, scanner
from report.render.digits import denoise
from report.render.filters import FILTERS
from report.render.markup import Latex


class Missing(jinja2.StrictUndefined):
    """A name without a value. Using it raises an error that remembers what was looked up."""

    __slots__ = ()

    def __init__(self, hint: Any = None, obj: Any = jinja2.utils.missing, name: Any = None) -> None:
        super().__init__(hint, obj, name, lambda message: MissingError(message, obj, name))  # type: ignore[arg-type]


class MissingError(jinja2.UndefinedError):
    def __init__(self, message: str, owner: Any, name: Any) -> None:
        super().__init__(message)
        self.owner, self.key = owner, name


def _call(method: str, *args: nodes.Expr) -> nodes.Call:
    return nodes.Call(nodes.EnvironmentAttribute(method), list(args), [], None, None)


def _spell(node: nodes.Node) -> str:
    """Write a chain of names as the author did; anything else gives an empty string."""
    if isinstance(node, nodes.Name):
        return node.name
    if isinstance(node, nodes.Getattr) and (owner := _spell(node.node)):
        return f"{owner}.{node.attr}"
    if isinstance(node, nodes.Getitem) and (owner := _spell(node.node)):
        key = repr(node.arg.value) if isinstance(node.arg, nodes.Const) else _spell(node.arg)
        return f"{owner}[{key or '...'}]"
    if isinstance(node, nodes.Filter) and node.node and (value := _spell(node.node)):
        return f"{value}|{node.name}"
    return ""


class _Rewriter(NodeTransformer):
    def __init__(self, file: str) -> None:
        self.file = file
        self.in_claim = False

    def visit_Output(self, node: nodes.Output) -> list[nodes.Output]:
        outputs = []
        for child in node.nodes:
            line = child.lineno or node.lineno
            if isinstance(child, nodes.TemplateData):
                child.data = origins.mark_lines(child.data, self.file, line)
            else:
                child = _call("emit", self.visit(child), nodes.Const(self.file), nodes.Const(line))
            outputs.append(nodes.Output([child], lineno=line))
        return outputs

    def visit_Const(self, node: nodes.Const) -> nodes.Expr:
        return _call("literal", node) if isinstance(node.value, str) else node

    def visit_Concat(self, node: nodes.Concat) -> nodes.Expr:
        return _call("join", nodes.List([self.visit(part) for part in node.nodes]))

    def _operand(self, node: nodes.Expr, side: str) -> nodes.Expr:
        shown = self.in_claim and not isinstance(node, nodes.Const)
        name = nodes.Const((_spell(node) or f"the {side} side") if shown else None)
        return _call("operand", self.visit(node), name)

    def visit_Compare(self, node: nodes.Compare) -> nodes.Expr:
        node.expr = self._operand(node.expr, "left")
        for operand in node.ops:
            operand.expr = self._operand(operand.expr, "right")
        return node

    def visit_Call(self, node: nodes.Call) -> nodes.Expr:
        name = node.node.name if isinstance(node.node, nodes.Name) else None
        outer, self.in_claim = self.in_claim, self.in_claim or name == "claim"
        self.generic_visit(node)
        self.in_claim = outer
        if name == "_input":  # the file sees the variables in force here, a loop's included
            node.args.append(nodes.DerivedContextReference())
        return node


class _Generator(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        node = _Rewriter(str(self.filename)).visit(node)
        super().visit_Template(node.set_environment(self.environment), frame)

    def blockvisit(self, body: Iterable[nodes.Node], frame: Frame) -> None:
        self.writeline("pass")
        for node in body:
            if isinstance(node, nodes.Output) and isinstance(node.nodes[0], nodes.TemplateData):
                self.visit(node, frame)
                continue
            self.writeline("try:")
            self.indent()
            self.writeline("pass")
            try:
                self.visit(node, frame)
            except CompilerExit:
                return
            finally:
                self.outdent()
                stored = [name.name for name in node.find_all(nodes.Name) if name.ctx == "store"]
                gap = "??" if isinstance(node, nodes.Output) else ""
                self.writeline("except Exception as error:")
                self.indent()
                self.writeline(
                    f"environment.failed(error, {self.filename!r}, {node.lineno}, {stored})"
                )
                if gap and not frame.require_output_check:
                    self.simple_write(repr(gap), frame)
                self.outdent()


class Dialect(jinja2.Environment):
    code_generator_class = _Generator
    literal = staticmethod(Latex)
    join = staticmethod(markup.join)
    failed: Callable[[Exception, str, int, list[str]], None]

    def __init__(self, loader: jinja2.BaseLoader, cache: jinja2.BytecodeCache) -> None:
        super().__init__(
            block_start_string="\\BLOCK{",
            block_end_string="}",
            variable_start_string="\\VAR{",
            variable_end_string="}",
            comment_start_string="<#",
            comment_end_string="#>",
            keep_trailing_newline=True,
            optimized=False,
            undefined=Missing,
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
            loader=loader,
            bytecode_cache=cache,
        )
        self.filters.update(FILTERS)
        self.globals = {
            name: self.globals[name] for name in ("range", "dict", "namespace", "cycler")
        }
        self.compared: list[tuple[str, Any]] = []  # the sides of the claim being evaluated

    @staticmethod
    def concat(parts: Iterable[str]) -> Latex:
        """What a macro or a block has put out is LaTeX."""
        return Latex("".join(parts))

    def preprocess(self, source: str, name: str | None = None, filename: str | None = None) -> str:
        try:
            return scanner.prepare(source)
        except jinja2.TemplateSyntaxError as error:
            error.filename = filename
            raise

    def join_path(self, template: str, parent: str) -> str:
        return markup.as_text(template)

    def emit(self, value: Any, file: str, line: int) -> str:
        return origins.mark_generated(markup.printed(value), file, line)

    def operand(self, value: Any, name: str | None) -> Any:
        """Compare what the reader sees: 0.035 is not less than 0.03500000000000003."""
        if isinstance(value, float):
            value = denoise(value)
        elif isinstance(value, markup.Number):
            value = float(value)
        elif isinstance(value, Latex):
            value = markup.as_text(value)
        if name is not None:
            self.compared.append((name, value))
        return value

    def getattr(self, obj: Any, attribute: str) -> Any:
        """Prefer a key to a method, so that a result may be called "items" or "values"."""
        if isinstance(obj, Mapping) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, Mapping) and isinstance(argument, str | int | float):
            # JSON has turned every key into text.
            for key in (argument, markup.as_text(argument), str(argument)):
                if key in obj:
                    return obj[key]
            return self.undefined(obj=obj, name=markup.as_text(argument))
        return super().getitem(obj, argument)

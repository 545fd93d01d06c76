"""The parameters that a notebook declares, and the values that texts give them."""

import ast
import io
import tokenize
from typing import NamedTuple

import nbformat
from IPython.core.inputtransformer2 import TransformerManager

from blocknorm.notebook.values import Kind, kind_of, literal, read_value


class Parameter(NamedTuple):
    default: str  # as source code
    help: str


def declared(notebook: nbformat.NotebookNode) -> dict[str, Parameter]:
    """The assignments in the first cell tagged `parameters`.

    papermill's own reader skips any line that holds a second `=`, even in a comment.
    """
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            without_magics = TransformerManager().transform_cell(cell.source)
            return _assignments(without_magics)
    return {}


def defaults_of(parameters: dict[str, Parameter]) -> dict[str, str]:
    return {name: parameter.default for name, parameter in parameters.items()}


def _assignments(code: str) -> dict[str, Parameter]:
    statements = ast.parse(code).body
    comments = {
        token.start[0]: token.string.removeprefix("#").strip()
        for token in tokenize.generate_tokens(io.StringIO(code).readline)
        if token.type == tokenize.COMMENT
    }
    found = {}
    for statement in statements:
        if not isinstance(statement, ast.Assign | ast.AnnAssign) or not statement.value:
            continue
        default = ast.get_source_segment(code, statement.value) or ""
        if "\n" in default:
            default = ast.unparse(statement.value)
        comment = comments.get(statement.end_lineno or statement.lineno, "")
        for name in _names_bound(statement):
            found[name] = Parameter(default, comment)
    return found


def _names_bound(statement: ast.Assign | ast.AnnAssign) -> list[str]:
    targets = (
        statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    )
    return [target.id for target in targets if isinstance(target, ast.Name)]


def kind_of_default(default: str) -> Kind:
    """The kind of a parameter, given the source code of its default."""
    usual = literal(default)
    is_expression = usual == default  # such as 2 * 3, of which the kind is not known
    return None if is_expression else kind_of(usual)


def value_of(name: str, text: str, default: str) -> object:
    """The value that `-p name text` means."""
    return read_value(name, text, kind_of_default(default))


def text_of(value: object, default: str) -> str:
    """A text that means this value. It has quotes only where it needs them."""
    could_be_misread = isinstance(value, str) and literal(value) != value
    needs_quotes = could_be_misread and kind_of_default(default) is None
    return repr(value) if needs_quotes else str(value)

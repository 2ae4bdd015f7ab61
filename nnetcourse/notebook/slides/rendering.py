"""One cell as HTML."""

import re
from html import escape

from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from nnetcourse.notebook.markdown import to_html
from nnetcourse.notebook.slides.formulas import formula

_FORMATTER = HtmlFormatter(cssclass="code")
CODE_STYLE = _FORMATTER.get_style_defs(".code")


def _markdown(source: str, attachments: dict[str, dict[str, str]] | None = None) -> str:
    pictures = {
        f"attachment:{name}": f"data:{kind};base64,{data}"
        for name, bundle in (attachments or {}).items()
        for kind, data in bundle.items()
        if kind.startswith("image/")
    }
    return to_html(source, trusted=True, formula=formula, pictures=pictures)


def _output(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return data["text/html"]
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            alt = escape(data.get("text/plain", ""))
            return f'<img src="data:{kind};base64,{escape(data[kind])}" alt="{alt}">'
    for kind in ("text/markdown", "text/latex"):
        if kind in data:
            return _markdown(data[kind])
    if output.output_type == "error":
        return f'<pre class="stderr">{escape(f"{output.ename}: {output.evalue}")}</pre>'
    text = strip_ansi(output.get("text", data.get("text/plain", ""))).rstrip()
    return f'<pre class="{escape(output.get("name", "result"))}">{escape(text)}</pre>'


def cell_html(cell: NotebookNode) -> str:
    """Prose, or code followed by its stored outputs. Empty and raw cells give nothing."""
    if cell.cell_type == "raw" or not cell.source.strip():
        return ""
    if cell.cell_type == "markdown":
        return _markdown(cell.source, cell.get("attachments"))
    outputs = "".join(f'<div class="output">{_output(output)}</div>' for output in cell.outputs)
    return highlight(cell.source, PythonLexer(), _FORMATTER) + outputs


def heading(cell: NotebookNode) -> str:
    """The plain text of the heading that a cell starts with, if it does."""
    found = re.match(r"#+ +(.+)", cell.source) if cell.cell_type == "markdown" else None
    return re.sub(r"[*`$]", "", found[1]) if found else ""

"""What is read as a formula, a tag or a quotation: as in Jupyter, unless that changes what was meant."""

import re

import mistune
from mistune import BlockParser, BlockState, InlineParser, InlineState

#: One step through a formula. As in Jupyter, a blank line ends the search for its end.
#: It is never repeated possessively, which Python 3.11.2 gets wrong for a group with a look-ahead.
_STEP = r"(?:[^\\\n]|\\.|\\?\n(?![ \t]*\n))"
#: No formula holds its own opening sign. That also keeps the search short in a text full of such signs.
_DISPLAYED = (
    rf"\$\$(?P<dollars>(?:(?!\$\$){_STEP})+)\$\$"
    rf"|\\\\\[(?P<brackets>(?:(?!\\\\[][]){_STEP})+)\\\\\]"
    r"|(?P<environment>\\begin\{(?P<name>[a-zA-Z]++\*?)\}"
    rf"(?:(?!\\(?:begin|end)\{{(?P=name)\}}){_STEP})*\\end\{{(?P=name)\}})"
)
#: The two signs of ``de $5 a $10`` are prices.
_IN_LINE = (
    rf"\$(?P<dollar>(?:(?![$`]){_STEP})+)\$(?!(?<=\s\$)\d)"
    rf"|\\\\\((?P<parentheses>(?:(?!\\\\[()]){_STEP})+)\\\\\)"
)
#: The asterisks of ``0.5*0.5*0.5`` and ``x**2 + y**2`` are not emphasis.
_PRODUCT = r"\*(?<=[\w)\]]\*)\*?(?=[\w(\[])"
#: What somebody meant as a tag: ``si a<b sube y si a>b baja`` has none.
_TAG = (
    r"""</?[a-zA-Z][\w-]*+(?:\s++(?:[\w:-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++)"""
    r"|open|hidden|controls|checked|disabled))*\s*+/?>"
    r"|<!--(?:(?!<!--)[\s\S])*?-->"
)
#: A line that starts ``>0,5`` or ``>= 1`` is a comparison, not a quotation.
_COMPARISON = r"=|[-+−]?[.,]?\d| ?[-+−]?\d+[.,]\d"
_NEVER = r"(?!)"


def parser(renderer: mistune.HTMLRenderer, *, trusted: bool, keep_lines: bool) -> mistune.Markdown:
    """A parser that calls ``renderer``, which must also have the methods ``formula`` and ``product``."""
    plugins = ["table", "strikethrough", "url"]
    if trusted:
        plugins.append("task_lists")
    markdown = mistune.create_markdown(
        escape=not trusted, hard_wrap=keep_lines, renderer=renderer, plugins=plugins
    )
    block, inline = markdown.block, markdown.inline

    block.register(
        "formula_lines", rf"^ {{0,3}}(?:{_DISPLAYED})(?P<rest>.*\n?)", _formula_lines, before="list"
    )
    block.insert_rule(block.list_rules, "formula_lines", before="list")
    block.insert_rule(block.block_quote_rules, "formula_lines", before="list")
    block.specification["block_quote"] = rf"^ {{0,3}}>(?!{_COMPARISON})(?P<quote_1>.*?)$"
    if not trusted:
        # Its tags are text, so the lines that start with one are ordinary paragraphs.
        block.specification["raw_html"] = block.specification["block_html"] = _NEVER

    inline.register("displayed", _DISPLAYED, _displayed, before="escape")
    inline.register("in_line", _IN_LINE, _in_line, before="escape")
    inline.register("product", _PRODUCT, _product, before="emphasis")
    inline.specification["inline_html"] = _TAG
    return markdown


def _formula_lines(parser: BlockParser, match: re.Match[str], state: BlockState) -> int:
    """A formula that starts a line is taken whole, so that none of its lines starts a list or a heading."""
    if match["rest"].strip():
        state.add_paragraph(match[0])
        return match.end()
    return _displayed(parser, match, state)


def _displayed(parser: object, match: re.Match[str], state: BlockState | InlineState) -> int:
    latex = match["dollars"] or match["brackets"] or match["environment"]
    state.append_token({"type": "formula", "raw": latex, "attrs": {"display": True}})
    return match.end()


def _in_line(parser: InlineParser, match: re.Match[str], state: InlineState) -> int | None:
    latex = match["dollar"] or match["parentheses"]
    if latex.isspace():
        return None
    state.append_token({"type": "formula", "raw": latex, "attrs": {"display": False}})
    return match.end()


def _product(parser: InlineParser, match: re.Match[str], state: InlineState) -> int:
    state.append_token({"type": "product", "raw": match[0]})
    return match.end()

"""What happens to each notebook on its way to the site, after nbdev's own steps.

`doc_procs` in pyproject.toml lists these in order.
"""

import re

from fastcore.nbio import NbCell, mk_cell, read_nb
from nbdev.process import Processor
from nbdev.processors import add_links

TITLE = re.compile(r"\A# .*\s*(?:^>.*\n?)*", re.MULTILINE)
DEFINITION = re.compile(r"^(?:def|class) (\w+)", re.MULTILINE)
CAPTION = re.compile(r"^#\| fig-cap:(.*)$", re.MULTILINE)
SHOWN = re.compile(r"show_doc\((\w+)\)")
# nbdev links any word in backticks that names a definition. A private one has no entry to link to,
# and a plain word such as `load` is as likely to be a column.
DOUBTFUL_LINK = re.compile(r"\[(`(?:[a-z]+|(?:\w+\.)?_\w+)(?:\(\))?`)\]\(/[\w/]+\.html#[\w.]+\)")
# It also links a name that is already the text of a link.
NESTED_LINK = re.compile(r"(?<=\[)\[(`[^`]+`)\]\([^)]*\)(?=\]\()")
SIMPLER = {
    # A link to a hosted copy of the source, and the project has no address.
    r"(?m)^\[source\]\(/?blob/.*\n": "",
    # NumPy's alias, which nbdev spells out, and then the types' modules.
    r"Union\[[\w.]*Buffer, .*?_NestedSequence\[complex \| bytes \| str\]": "Union[ArrayLike",
    r"Union\[ArrayLike\]": "ArrayLike",
    r"Union\[ArrayLike, NoneType\]": "ArrayLike | None",
    r"numpy\.random\._generator\.": "",
    r"(?<=[:\[> ])(?:manifold_generative|collections|typing|__main__)(?:\.[a-z_]+)*\.(?=[A-Z])": "",
}


class RestoreIntroduction(Processor):
    "Put back the text below a notebook's title and description, which nbdev drops with them."

    def begin(self) -> None:
        first = read_nb(self.nb.path_).cells[0]
        if first.cell_type == "markdown" and (title := TITLE.match(first.source)):
            introduction = mk_cell(first.source[title.end() :].strip(), "markdown")
            add_links(introduction)
            self.nb.cells.insert(1, introduction)


class DropRepeatedSignatures(Processor):
    "Where a definition's code is shown, keep only the anchor of the signature that nbdev adds."

    def begin(self) -> None:
        visible = [cell for cell in self.nb.cells if "exports" in cell.get("directives_", {})]
        names = {name for cell in visible for name in DEFINITION.findall(cell.source)}
        for index, cell in enumerate(self.nb.cells):
            if cell.get("has_sd") and (name := SHOWN.search(cell.source)[1]) in names:
                self.nb.cells[index] = mk_cell(f"::: {{#{name.lower()}}}\n:::", "markdown")


def tidy(cell: NbCell) -> None:
    "Shorten signatures, drop doubtful links, describe figures, and keep outputs off the network."
    if cell.cell_type == "markdown":
        cell.source = NESTED_LINK.sub(r"\1", DOUBTFUL_LINK.sub(r"\1", cell.source))
    elif "#| fig-alt" not in cell.source:
        cell.source = CAPTION.sub(r"\g<0>\n#| fig-alt:\1", cell.source)
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if "text/markdown" in data:
            text = DOUBTFUL_LINK.sub(r"\1", "".join(data["text/markdown"]))
            for pattern, replacement in SIMPLER.items():
                text = re.sub(pattern, replacement, text)
            output["data"] = {"text/markdown": text}
        elif "text/html" in data:
            # For any HTML output, even a table, Quarto would load jQuery and RequireJS remotely.
            html = "".join(data["text/html"])
            output["data"] = {"text/markdown": f"``````{{=html}}\n{html}\n``````"}

"""What nbdev does to each notebook on its way to the site, besides its own steps."""

import re

from fastcore.nbio import NbCell

# nbdev links each definition to the repository's address, and the project has none.
SOURCE_LINK = re.compile(r"^\[source\]\(/?blob/.*\n", re.MULTILINE)


def drop_source_links(cell: NbCell) -> None:
    "Remove the link to a hosted copy of the source from the documentation of a definition."
    for output in cell.get("outputs", []):
        if text := output.get("data", {}).get("text/markdown"):
            output["data"]["text/markdown"] = SOURCE_LINK.sub("", "".join(text))

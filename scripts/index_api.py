"""Give each entry of the API page its own place in the site's search.

Quarto indexes a page by its main sections only, so a name would lead to a section of twenty.
"""

import json
import sys
from pathlib import Path

from bs4 import BeautifulSoup

PAGE = "reference/api.html"


def entries(html: str) -> list[dict[str, str]]:
    "A search record for each class, method and function on the page."
    records = []
    for section in BeautifulSoup(html, "html.parser").select("section.level3, section.level4"):
        name, address = section.find(["h3", "h4"]).get_text().strip(), f"{PAGE}#{section['id']}"
        summary = " ".join(text.get_text() for text in section.find_all("p", recursive=False))
        records.append(
            {
                "objectID": address,
                "href": address,
                "title": name,
                "section": "",
                "text": f"{name}. {summary}",
            }
        )
    return records


if __name__ == "__main__":
    site = Path(sys.argv[1])
    index = json.loads((path := site / "search.json").read_text(encoding="utf-8"))
    index += entries((site / PAGE).read_text(encoding="utf-8"))
    path.write_text(json.dumps(index), encoding="utf-8")

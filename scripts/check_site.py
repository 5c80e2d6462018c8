"""Check the built site: its links, its mathematics, its outputs, and that it works offline."""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup
from nbdev.doclinks import nbpath2html

from scripts.notebooks import find_notebooks

MOST_NOTEBOOK_BYTES = 15_000_000
REMOTE_IN_CSS = re.compile(r"""(?:url\(|@import)\s*["']?((?:https?:)?//[^"')\s]+)""")
RAW_LATEX = re.compile(r"\$\$|\$[^$\s][^$\n]*\$|\\[a-zA-Z]{2,}|\\[(\[]")
RAW_LINK = re.compile(r"\]\([#./\w]")
LITTER = re.compile(r"\w*Warning:|Traceback \(most|\d+%\||\d(?:it|step|row)/s|\r|^<[\w.]+[ :].*>$")


def remote_in_css(css: str) -> Iterator[str]:
    return (f"loads {url} from the network" for url in REMOTE_IN_CSS.findall(css))


def link_problems(path: Path, page: BeautifulSoup, anchors: dict[Path, set[str]]) -> Iterator[str]:
    "Links that lead nowhere, and resources that are missing or remote."
    for tag in page.select("[href], [src]"):
        address = tag.get("href") or tag.get("src") or ""
        url = urlsplit(address)
        if url.netloc and tag.name != "a":
            yield f"loads {address} from the network"
        if url.scheme or url.netloc:
            continue
        target = (path.parent / unquote(url.path)).resolve() if url.path else path
        # A link from the root would break on a site that is published under a folder.
        if url.path.startswith("/") or not target.exists() or target.suffix == ".ipynb":
            yield f"broken link to {address}"
        elif url.fragment and target in anchors and unquote(url.fragment) not in anchors[target]:
            yield f"no anchor for {address}"
    for style in page.select("style"):
        yield from remote_in_css(style.get_text())


def text_problems(page: BeautifulSoup) -> Iterator[str]:
    "LaTeX and links that were left raw, undescribed pictures, and litter in the outputs of cells."
    for output in page.select(".cell-output"):
        lines = output.get_text().strip().split("\n")
        if "cell-output-stderr" in output["class"]:
            yield f"output on standard error: {lines[0][:80]}"
        elif litter := next(filter(LITTER.search, lines), None):
            yield f"litter in an output: {litter[:80]}"
    for text in page.select_one("body").find_all(string=RAW_LATEX):
        hidden = text.find_parent(["code", "pre", "script", "style"])
        if not hidden and not text.find_parent(class_="math"):
            yield f"raw LaTeX: {text.strip()[:80]}"
    for text in page.select_one("body").find_all(string=RAW_LINK):
        if not text.find_parent(["code", "pre", "script", "style"]):
            yield f"raw Markdown link: {text.strip()[:80]}"
    for image in page.select("img"):
        if not image.get("alt"):
            yield f"no alternative text for {image['src'][:80]}"


def notebook_problems(folder: Path, listed: set[Path]) -> Iterator[str]:
    "Notebooks that lack a page of their own or were never run, and their total size."
    paths = find_notebooks(folder=folder)
    owners: dict[Path, Path] = {}
    for path in paths:
        name = path.relative_to(folder)
        page = nbpath2html(name)
        if page not in listed:
            yield f"{name}: not in the sidebar as {page}; it needs a section's folder and a title"
        if owners.setdefault(page, name) != name:
            yield f"{name}: makes the same page, {page}, as {owners[page]}"
        for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
            source = "".join(cell["source"])
            draws = re.search(r"^plt\.show\(\)", source, re.MULTILINE)
            if draws and cell.get("outputs") == [] and "eval: false" not in source:
                yield f"{name}: cell {cell.get('id')} has no stored figure"
    if (size := sum(path.stat().st_size for path in paths)) > MOST_NOTEBOOK_BYTES:
        yield f"the notebooks take {size / 1e6:.1f} MB, over {MOST_NOTEBOOK_BYTES / 1e6:.0f} MB"


def site_problems(site: Path, notebooks: Path) -> Iterator[str]:
    "Everything that is wrong with the site built in `site` from `notebooks`."
    site = site.resolve()
    pages = {
        path: BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        for path in sorted(site.rglob("*.html"))
    }
    anchors = {path: {tag["id"] for tag in page.select("[id]")} for path, page in pages.items()}
    for path, page in pages.items():
        found = [*link_problems(path, page, anchors), *text_problems(page)]
        yield from (f"{path.relative_to(site)}: {problem}" for problem in dict.fromkeys(found))
    for path in site.rglob("*.css"):
        found = remote_in_css(path.read_text(encoding="utf-8"))
        yield from (f"{path.relative_to(site)}: {problem}" for problem in found)
    yield from (
        f"no {name}" for name in ("index.html", "search.json") if not (site / name).exists()
    )
    sidebar = {
        (path.parent / link["href"]).resolve()
        for path, page in pages.items()
        for link in page.select("#quarto-sidebar a[href]")
    }
    listed = {path.relative_to(site) for path in pages if path in sidebar}
    yield from notebook_problems(notebooks, listed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("notebooks", type=Path)
    arguments = parser.parse_args()
    if problems := list(site_problems(arguments.site, arguments.notebooks)):
        raise SystemExit("\n".join([*problems, f"{len(problems)} problems in {arguments.site}"]))
    print(f"The site in {arguments.site} is sound. `make serve` shows it.")

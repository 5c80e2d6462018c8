import json

import pytest

from scripts import check_site

SOUND = """
<nav id="quarto-sidebar"><a href="./index.html">Home</a></nav>
<h2 id="top">Top</h2> <a href="#top">up</a> <a href="https://example.org">away</a>
<span class="math inline">\\alpha</span> <code>$HOME and $PATH</code>
<div class="cell-output cell-output-stdout"><pre>90% of rows</pre></div>
"""


@pytest.fixture
def problems(tmp_path):
    def with_extra(html="", css="", cells=(), notebook="index"):
        (tmp_path / "index.html").write_text(f"<body>{SOUND}{html}</body>")
        (tmp_path / "site.css").write_text(css)
        (tmp_path / "search.json").write_text("[]")
        (tmp_path / f"{notebook}.ipynb").write_text(json.dumps({"cells": cells}))
        return list(check_site.site_problems(tmp_path, tmp_path))

    return with_extra


def test_a_sound_site_passes(problems):
    assert problems() == []


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"html": '<a href="gone.html">x</a>'}, "broken link"),
        ({"html": '<a href="index.ipynb">x</a>'}, "broken link"),
        ({"html": '<img src="gone.png" alt="A curve">'}, "broken link"),
        ({"html": '<img src="site.css">'}, "no alternative text"),
        ({"html": "<td>[a guide](#top)</td>"}, "raw Markdown link"),
        ({"html": '<a href="index.html#gone">x</a>'}, "no anchor"),
        ({"html": '<script src="https://example.org/a.js"></script>'}, "from the network"),
        ({"css": '@import"https://example.org/fonts";'}, "from the network"),
        ({"html": "<p>where $x^2$ is</p>"}, "raw LaTeX"),
        ({"html": "<p>the \\alpha of it</p>"}, "raw LaTeX"),
        ({"html": '<div class="cell-output">fit:  40%|##  | 4/10</div>'}, "litter"),
        ({"html": '<div class="cell-output">a.py:1: UserWarning: b</div>'}, "litter"),
        ({"html": '<div class="cell-output">&lt;Axes: xlabel=1&gt;</div>'}, "litter"),
        ({"html": '<div class="cell-output cell-output-stderr">a</div>'}, "standard error"),
        ({"notebook": "70_lost"}, "not in the sidebar"),
        ({"cells": [{"source": ["plt.show()"], "outputs": []}]}, "no stored figure"),
    ],
)
def test_each_fault_is_found(problems, fault, message):
    (problem,) = problems(**fault)
    assert message in problem


def test_notebooks_may_not_grow_without_limit(problems, monkeypatch):
    monkeypatch.setattr(check_site, "MOST_NOTEBOOK_BYTES", 5)
    (problem,) = problems()
    assert "the notebooks take" in problem


def test_two_notebooks_may_not_make_one_page(problems):
    assert problems() == []
    (problem,) = problems(notebook="30_index")
    assert "makes the same page" in problem


def test_pages_in_folders_are_checked_from_where_they_lie(problems, tmp_path):
    for folder in "method", "guides":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "01_maps.ipynb").write_text('{"cells": []}')
    page = tmp_path / "method/maps.html"
    sidebar = '<nav id="quarto-sidebar"><a href="../method/maps.html">Maps</a></nav>'
    page.write_text(f'<body>{sidebar}<link href="../site.css"><link href="site.css"></body>')
    assert [problem.split(";")[0] for problem in problems()] == [
        "method/maps.html: broken link to site.css",
        "guides/01_maps.ipynb: not in the sidebar as guides/maps.html",
    ]

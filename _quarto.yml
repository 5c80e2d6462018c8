# The site. nbs/_quarto.yml is a link to this file, so the paths here are relative to nbs/.
project:
  type: website
  output-dir: _docs

lang: en-GB

format:
  html:
    # Bootstrap with the system's fonts: the named themes load theirs from the network.
    theme: [default, site.scss]
    toc: true
    toc-depth: 2
    highlight-style: github
    code-overflow: scroll
    html-math-method: {method: katex, url: katex/}
    grid: {sidebar-width: 290px, body-width: 950px, margin-width: 220px}

website:
  title: manifold_generative
  description: Many faithful new rows from a few hundred expensive simulations or tests
  page-navigation: true
  bread-crumbs: false
  search: {location: navbar, type: overlay}
  navbar:
    background: primary
  sidebar:
    style: floating
    collapse-level: 1
    # A notebook's number chooses its section, and its name its place there.
    contents:
      - index.ipynb
      - section: The method
        contents:
          - auto: "[01]*.ipynb"
      - section: Examples
        contents:
          - auto: "2*.ipynb"
      - section: Guides
        contents:
          - auto: "3*.ipynb"
      - section: Reference
        contents:
          - auto: "5*.ipynb"
      - section: Inside the package
        contents:
          - auto: "[46]*.ipynb"

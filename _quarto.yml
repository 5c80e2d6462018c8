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
    # Quarto rewrites a path from the root to one relative to each page.
    html-math-method: {method: katex, url: /katex/}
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
    # A notebook's folder chooses its section, and its number its place there.
    contents:
      - index.ipynb
      - section: The method
        contents:
          - auto: "method/*.ipynb"
      - section: Examples
        contents:
          - auto: "examples/*.ipynb"
      - section: Guides
        contents:
          - auto: "guides/*.ipynb"
      - section: Reference
        contents:
          - auto: "reference/*.ipynb"
      - section: Inside the package
        contents:
          - auto: "internals/*.ipynb"

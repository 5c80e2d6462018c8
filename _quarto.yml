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
    grid: {sidebar-width: 240px, body-width: 950px, margin-width: 160px, gutter-width: 1em}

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
          - section: Numerics
            contents:
              - auto: "internals/1*.ipynb"
          - section: Samplers and geometry
            contents:
              - auto: "internals/2*.ipynb"
          - section: Columns
            contents:
              - auto: "internals/3*.ipynb"
          - section: The mixture
            contents:
              - auto: "internals/4*.ipynb"
          - section: The model
            contents:
              - auto: "internals/5*.ipynb"
          - section: Questions
            contents:
              - auto: "internals/6*.ipynb"
          - section: Files
            contents:
              - auto: "internals/7*.ipynb"
          - section: The verdict
            contents:
              - auto: "internals/8*.ipynb"
          - section: The command line
            contents:
              - auto: "internals/9*.ipynb"

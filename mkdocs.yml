site_name: mipdisc
site_description: The classifier with the fewest misclassified rows, with a truthful bound
strict: true
use_directory_urls: false  # so that site/index.html opens without a server

nav:
  - Start here:
      - Overview: index.md
      - installation.md
      - tutorial.md
      - concepts.md
      - choosing.md
  - Guides for researchers:
      - pyomo.md
      - export.md
      - compare.md
      - solvers.md
      - objectives.md
  - Guides for analysts:
      - scorecards.md
      - side-constraints.md
      - fairness.md
      - tradeoffs.md
      - classes.md
      - evaluation.md
      - estimators.md
      - sql.md
      - plots.md
  - Reference:
      - formulations.md
      - statuses.md
      - command.md
      - api.md
      - signatures.md
      - tables.md
      - datasets.md
      - formats.md
      - certificates.md
  - How it works:
      - heuristics.md
      - search.md
      - large-tables.md
      - trees.md
      - architecture.md
  - Benchmarks:
      - Method and machine: benchmarks/README.md
      - benchmarks/startup.md
      - benchmarks/papers.md
      - benchmarks/proofs.md
      - benchmarks/edits.md
      - benchmarks/search.md
      - benchmarks/heuristics.md
      - benchmarks/ramp.md
      - benchmarks/objectives.md
      - benchmarks/slim.md
      - benchmarks/classes.md
      - benchmarks/cards.md
      - benchmarks/disparity.md
      - benchmarks/tradeoffs.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections]

markdown_extensions:
  - pymdownx.arithmatex:
      generic: true
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

extra_css: [manual.css]
hooks: [docs/tools/mathml.py]
exclude_docs: tools/

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_section_style: list
            filters: public
            group_by_category: false
            heading_level: 2
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false

site_name: Data Agent Observatory
site_dir: artifacts/manual
exclude_docs: |
  *.py
  __pycache__/
use_directory_urls: false
theme:
  name: material
  font: false
  icon:
    logo: material/telescope
validation:
  anchors: warn
  omitted_files: warn
markdown_extensions:
  - pymdownx.superfences
nav:
  - Start: index.md
  - commands.md
  - sql.md
  - own-agent.md
  - answers.md
  - explain.md
  - audit.md
  - files.md
  - scoring.md
  - metrics.md
  - agents.md
  - tools.md
  - runs.md
  - review.md
  - comparing.md
  - ask.md
  - evidence.md
  - decisions.md
  - authoring.md
  - mcp.md
  - site.md
  - interchange.md
  - python.md
  - projects.md
  - limits.md
  - figures.md
  - architecture.md
  - development.md

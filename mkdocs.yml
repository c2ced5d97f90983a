site_name: Data Agent Observatory
site_dir: artifacts/manual
exclude_docs: |
  *.py
  __pycache__/
use_directory_urls: false
theme:
  name: material
  font: false
  features:
    - navigation.sections
  icon:
    logo: material/telescope
validation:
  anchors: warn
  omitted_files: warn
markdown_extensions:
  - pymdownx.superfences
nav:
  - Start: index.md
  - Walkthroughs: [score-predictions.md, evaluate-an-agent.md, check-a-change.md, investigate.md]
  - What goes in: [sql.md, files.md, interchange.md]
  - Running an agent: [own-agent.md, agents.md, tools.md, runs.md]
  - Scores: [answers.md, scoring.md, metrics.md, audit.md]
  - Failures: [explain.md, site.md, ask.md, mcp.md, review.md]
  - Changes: [comparing.md, decisions.md, authoring.md, evidence.md]
  - Look-up: [commands.md, python.md, projects.md, limits.md, figures.md]
  - Contributing: [architecture.md, development.md]

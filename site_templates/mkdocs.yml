# The evidence site's empty shells. dao fills each DAOSLOT_* with escaped text; no run data reaches MkDocs.
site_name: DAOSLOT_site
docs_dir: shells
use_directory_urls: false
plugins: []
theme:
  name: material
  custom_dir: overrides
  font: false
  favicon: assets/favicon.svg
  icon:
    logo: material/telescope
  features:
    - navigation.tabs
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: {icon: material/weather-sunny, name: Switch to light mode}
extra:
  generator: false
extra_css:
  - assets/dao.css
  - assets/controls.css
  - assets/flow.css
nav:
  - Overview: index.md
  - Run Intelligence: runs/index.md
  - Task Intelligence: tasks/index.md
  - Audit: audit/index.md
  - Run Launcher: launch/index.md
  - Demo & Evidence: evidence/index.md
not_in_nav: |
  /runs/run/
  /tasks/task/

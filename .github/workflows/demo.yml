# The workflow that `dao init` writes, for the demo's scripted runs.
name: demo

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  DAO_RUNS: artifacts/demo/runs

jobs:
  evaluate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install dao
        run: pip install --constraint constraints.txt .
      - name: Run the agents
        run: dao demo
      - name: Evaluate
        run: dao eval hasty careful planner
      - name: Build the site
        run: dao build --out site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - name: Gate
        run: dao gate careful --baseline hasty --min-score 0.8 --summary "$GITHUB_STEP_SUMMARY"

  publish:
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    needs: evaluate
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5

# Runs and scores the agent, gates the change, and publishes the site from the default branch.
# In the repository's settings, set Pages to "GitHub Actions", the variables MODEL_NAME and MODEL_API_URL, and the
# secret MODEL_API_KEY. To need no model here, commit a run as artifacts/runs/candidate instead.
# A scored run holds gold values, so don't commit one to a public repository if the gold is secret.
name: dao

on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  DAO_REQUIREMENT: ${{ vars.DAO_REQUIREMENT || 'REQUIREMENT_OF_DAO' }}
  DAO_RUNS: artifacts/runs # dao's default, which .mcp.json has too
  DATASET: dataset # a sheet of questions, or a dataset's folder; if it isn't there, the test_cases of agent.yaml are run
  DAO_DATABASE: ${{ secrets.DAO_DATABASE }} # for a sheet: the URL or the path of its database
  RUN: candidate
  BASELINE: baseline # a run that you have committed in that folder
  MIN_SCORE: "0.5"

defaults:
  run:
    shell: bash

jobs:
  evaluate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install dao, and the sandbox for model-written code
        run: |
          pip install "${DAO_REQUIREMENT:?Set this variable of the repository to where pip gets dao, such as git+https://HOST/REPO}"
          sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap
          # From Ubuntu 24.04 on, AppArmor denies bubblewrap its namespaces unless this is off.
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run the agent, unless its run is committed
        env:
          MODEL_NAME: ${{ vars.MODEL_NAME }}
          MODEL_API_URL: ${{ vars.MODEL_API_URL }}
          MODEL_API_KEY: ${{ secrets.MODEL_API_KEY }}
        run: |
          [ -d "$DAO_RUNS/$RUN" ] && exit 0
          [ -e "$DATASET" ] && dataset=(--dataset "$DATASET")
          dao run agent.yaml --run-id "$RUN" "${dataset[@]}"
      - name: Evaluate
        run: |
          [ -e "$DATASET" ] && dataset=(--dataset "$DATASET")
          [ -d "$DAO_RUNS/$BASELINE" ] && [ -e "$DATASET" ] && others=("$BASELINE")
          dao eval "$RUN" "${others[@]}" "${dataset[@]}"
      - name: Build the site
        run: dao build --hide-gold --out site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - name: Gate
        run: |
          [ -d "$DAO_RUNS/$BASELINE" ] && baseline=(--baseline "$BASELINE")
          dao gate "$RUN" --min-score "$MIN_SCORE" "${baseline[@]}" --summary "$GITHUB_STEP_SUMMARY"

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

name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # The tests that need the reference data, or a sandbox that the runner doesn't allow, skip.
      - name: Install bubblewrap
        run: command -v bwrap || { sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap; }
      - name: Test
        run: make test
      - name: Build the manual
        run: make docs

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
      # The tests that need the reference data skip.
      - name: Install bubblewrap, and let AppArmor allow it
        run: |
          sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - name: Test
        run: make test
      - name: Build the manual
        run: make docs

  # The test suite forks and uses Unix signals, so these go through the product as a user would.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    env:
      DAO_RUNS: artifacts/demo/runs
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install .
      - run: dao demo
      - run: dao pack careful --zip proof.zip && dao verify proof.zip
      - run: dao report examples/sql/draft.txt --dataset examples/sql/questions.csv --database examples/sql/flights.sqlite
      - name: Run in the background, while another process reads
        run: |
          dao run examples/agents/careful.yaml --dataset examples/nycflights --run-id detached --detach
          for _ in $(seq 60); do dao gate detached --min-score 0.8 > /dev/null && exit 0; sleep 3; done
          exit 1

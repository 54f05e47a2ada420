name: Tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest] # macOS runs on ARM
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      CI: "" # these machines lack the corpora, so the tests that need them skip; .ci/run has them
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: pip install -e ".[test]" hmmlearn
      - run: pytest -n auto
      - run: pytest -m "slow or integration"

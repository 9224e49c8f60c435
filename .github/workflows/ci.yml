name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Test, lint and build
        run: bash .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: report-linux-${{ matrix.python }}
          path: build/report.pdf
          if-no-files-found: error

  # These go without make, as their users do.
  desktop:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.name }}-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: windows, bin: .venv/Scripts }
          - { name: macos, bin: .venv/bin }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - uses: zauguin/install-texlive@v4
        with:
          packages: >-
            scheme-basic latexmk dejavu collection-xetex collection-langchinese
            collection-latexextra collection-mathscience collection-bibtexextra
            collection-fontsrecommended collection-plaingeneric
      - run: python bootstrap.py --dev
      - run: ${{ matrix.bin }}/report doctor
      - run: ${{ matrix.bin }}/report build
      - uses: actions/upload-artifact@v4
        with:
          name: report-${{ matrix.name }}
          path: build/report.pdf
          if-no-files-found: error
      - run: ${{ matrix.bin }}/python -m pytest -n auto

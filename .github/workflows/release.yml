# On a tag such as v0.3.0: builds the packages, tries them, and attaches them to a draft release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { machine: x86_64, runner: ubuntu-24.04, parts: wheel bare qgis }
          - { machine: aarch64, runner: ubuntu-24.04-arm, parts: wheel bare }
    runs-on: ${{ matrix.runner }}
    container:
      image: debian:12
      options: --privileged # to mount /proc in the bare root
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates git python3
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/wheel
      - run: scripts/test-package ${{ matrix.parts }} # "qgis" also makes the plugin's zip
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.machine }}
          path: |
            dist/*.whl
            dist/*.zip

  windows:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates git python3
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/windows
      - run: scripts/test-package windows
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: dist/clino-*-windows-x86_64.zip

  conda:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/conda-package --variant python=${{ matrix.python }}
      - uses: actions/upload-artifact@v4
        with:
          name: conda-${{ matrix.python }}
          path: dist/conda/linux-64/*.conda

  release:
    if: github.ref_type == 'tag'
    needs: [wheel, windows, conda]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

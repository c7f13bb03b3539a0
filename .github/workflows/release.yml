# On a tag such as v0.2.0: builds the packages, tries them, and attaches them to a draft release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

jobs:
  wheel:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --privileged # to mount /proc in the bare root
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates git python3
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/wheel && scripts/qgis-plugin
      - run: scripts/test-package wheel bare qgis
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: |
            dist/*.whl
            dist/*.zip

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
    needs: [wheel, conda]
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

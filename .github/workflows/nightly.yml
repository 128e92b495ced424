name: nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    container:
      image: debian:12
      # scripts/emulated makes a namespace.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install --yes git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: scripts/nightly dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  native:
    needs: build
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: darwin-arm64, runner: macos-15 }
          - { target: darwin-amd64, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    env:
      NAME: programs-${{ matrix.target }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: shasum --algorithm 256 --check SHA256SUMS
      - run: tar -xzf "$NAME.tar.gz"
      - run: '"$NAME/run-programs"'

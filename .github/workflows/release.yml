# On a tag such as v1.2.3: tests, builds the archive and the wheel for each system, and drafts a release that holds them.
# This has passed actionlint, and has never run.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  # The tests of drivers and RenderDoc unpack Debian 12's packages.
  check:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: .ci/run

  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: tools/dist linux
      - run: target/release/gigacube validate
      - run: python3 tools/support/check_install.py "$(tools/wheel --portable)"
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: target/dist/*
      - uses: actions/upload-artifact@v4
        with:
          name: linux-wheel
          path: target/wheels/*.whl

  windows:
    runs-on: windows-2025
    steps:
      - uses: actions/checkout@v5
      # The runner has no GPU, so MSYS2's lavapipe draws.
      - uses: msys2/setup-msys2@v2
        id: msys2
        with:
          msystem: UCRT64
          install: mingw-w64-ucrt-x86_64-mesa mingw-w64-ucrt-x86_64-vulkan-loader
      - name: Register the loader and the driver
        env:
          MSYS2: ${{ steps.msys2.outputs.msys2-location }}
        run: |
          prefix=$(cygpath "$MSYS2")/ucrt64
          driver=$(find "$prefix" -name 'lvp_icd*.json' -print -quit)
          cygpath --windows "$prefix/bin" >>"$GITHUB_PATH"
          # The loader ignores its variables in an elevated process, which a runner is.
          MSYS_NO_PATHCONV=1 reg add 'HKLM\SOFTWARE\Khronos\Vulkan\Drivers' /v "$(cygpath --windows "$driver")" /t REG_DWORD /d 0 /f
      # After MSYS2, so that this Python is found first.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      # With no Vulkan SDK, shaderc is compiled, by the runner's cmake and ninja.
      - run: tools/dist windows
      - run: target/release/gigacube validate
      - run: cargo test --release --locked --test suite import
      - run: python3 tools/support/check_install.py "$(tools/wheel --portable)"
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: target/dist/*
      - uses: actions/upload-artifact@v4
        with:
          name: windows-wheel
          path: target/wheels/*.whl

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v5
      - run: brew install molten-vk pkgconf shaderc
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: tools/dist macos
      - run: target/release/gigacube validate
      - run: cargo test --release --locked --test suite import
      - run: python3 tools/support/check_install.py "$(tools/wheel --portable)"
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: target/dist/*
      - uses: actions/upload-artifact@v4
        with:
          name: macos-wheel
          path: target/wheels/*.whl

  release:
    if: github.ref_type == 'tag'
    needs: [check, linux, windows, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum gigacube-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag gigacube-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}

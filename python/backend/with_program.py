"""maturin's build backend, with the `gigacube` program and the licences added to the wheel.

maturin packs either an extension module or a program. Here the program is built first, in the same profile and with the
same linker arguments, and goes in as a script. The two share one build of the library.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin

PACKAGE = Path(__file__).resolve().parent.parent
ROOT = PACKAGE.parent
# maturin takes the wheel's data from a folder of this name.
DATA = PACKAGE / "gigacube._native.data"
LICENSES = PACKAGE / "gigacube" / "licenses"

Settings = dict[str, Any] | None


@contextmanager
def _in_package() -> Iterator[None]:
    """The build may have been started at the root of the repository."""
    start = Path.cwd()
    os.chdir(PACKAGE)
    try:
        yield
    finally:
        os.chdir(start)
        for folder in (DATA, LICENSES):
            shutil.rmtree(folder, ignore_errors=True)


def _add_program(arguments: list[str]) -> None:
    """`arguments` are maturin's."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--profile", default="release")
    parser.add_argument("--config", action="append", default=[])
    end = arguments.index("--") if "--" in arguments else len(arguments)
    chosen, _ = parser.parse_known_args(arguments[:end])
    command = ["cargo", "rustc", "--locked", "--bin", "gigacube", "--message-format", "json-render-diagnostics"]
    command += ["--profile", chosen.profile, *(f"--config={setting}" for setting in chosen.config), *arguments[end:]]
    if not shutil.which("cargo"):
        sys.exit("error: building gigacube needs Rust, for example from rustup. A wheel needs none")
    messages = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    (program,) = filter(None, (json.loads(message).get("executable") for message in messages))
    (DATA / "scripts").mkdir(parents=True, exist_ok=True)
    shutil.copy(program, DATA / "scripts")


def _add_licenses() -> None:
    LICENSES.mkdir(exist_ok=True)
    for own in ROOT.glob("LICENSE-*"):
        shutil.copy(own, LICENSES)
    target = subprocess.run(["rustc", "--print", "host-tuple"], check=True, stdout=subprocess.PIPE, text=True).stdout
    command = [sys.executable, "tools/support/licenses.py", target.strip(), str(LICENSES / "THIRD-PARTY-LICENSES.txt")]
    subprocess.run([*command, "--package", "gigacube-python"], cwd=ROOT, check=True)


def _building(build: Callable[[str, Settings, str | None], str]) -> Callable[..., str]:
    def hook(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
        wheel_directory = os.path.abspath(wheel_directory)
        with _in_package():
            _add_program(maturin.get_maturin_pep517_args(config_settings))
            _add_licenses()
            return build(wheel_directory, config_settings, metadata_directory)

    return hook


build_wheel = _building(maturin.build_wheel)
build_editable = _building(maturin.build_editable)


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    """Lets an installer settle the dependencies before the long build."""
    metadata_directory = os.path.abspath(metadata_directory)
    with _in_package():
        return str(maturin.prepare_metadata_for_build_wheel(metadata_directory, config_settings))


prepare_metadata_for_build_editable = prepare_metadata_for_build_wheel

"""Installs gigacube in a new virtual environment elsewhere, and runs the README's example and the program."""

import argparse
import os
import re
import subprocess
import tempfile
import venv
from pathlib import Path

README = Path(__file__).resolve().parents[2] / "README.md"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requirement", help="a wheel, or a git URL as pip takes it")
    requirement = parser.parse_args().requirement
    example = re.findall(r"```python\n(.*?)```", README.read_text(encoding="utf-8"), re.DOTALL)[0]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder / "venv", with_pip=True)
        scripts = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        install = ["-m", "pip", "install", "--quiet", "--no-compile", "--disable-pip-version-check", requirement]
        subprocess.run([scripts / "python", *install], check=True)
        subprocess.run([scripts / "python", "-I", "-c", example], cwd=folder, check=True)
        render = ["render", "demo:blocks:1k", "--size", "64x64", "-o", "program.png"]
        subprocess.run([scripts / "gigacube", *render], cwd=folder, check=True)
        for picture in ("ore.png", "program.png"):
            if not (folder / picture).read_bytes().startswith(b"\x89PNG"):
                raise SystemExit(f"error: {picture} is no picture")
    print(f"{requirement} installs and draws")


if __name__ == "__main__":
    main()

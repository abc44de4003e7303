"""Writes the licences of all the crates that the program holds for one target, each text once."""

import argparse
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

# The second part is for the fonts that a crate embeds.
LICENSE_FILE = re.compile(r"(?i)(.*/)?(licen[cs]e|copying|copyright|notice|unlicense)[^/]*(/.*)?|fonts/.*\.txt")


def cargo(*arguments: str) -> str:
    return subprocess.run(
        ["cargo", *arguments, "--locked"], check=True, stdout=subprocess.PIPE, encoding="utf-8"
    ).stdout


def linked_crates(package: str, target: str) -> list[dict[str, Any]]:
    tree = cargo("tree", "-p", package, "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))["packages"]
    return [crate for crate in packages if crate["source"] and (crate["name"], f"v{crate['version']}") in linked]


def license_texts(crate: dict[str, Any]) -> list[str]:
    folder = Path(crate["manifest_path"]).parent
    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".rs"]
    files = [path for path in files if LICENSE_FILE.fullmatch(path.relative_to(folder).as_posix())]
    return [path.read_text(encoding="utf-8", errors="replace").strip() for path in files]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target")
    parser.add_argument("output", type=Path)
    parser.add_argument("--package", default="gigacube", help="the package of the workspace (default: gigacube)")
    arguments = parser.parse_args()

    lines = ["gigacube holds Rust's standard library (MIT OR Apache-2.0) and these crates. Their notices follow.", ""]
    holders: dict[str, list[str]] = defaultdict(list)
    for crate in linked_crates(arguments.package, arguments.target):
        name = f"{crate['name']} {crate['version']}"
        lines.append(f"{name}: {crate['license']}, {crate['repository'] or ', '.join(crate['authors'])}")
        for text in license_texts(crate):
            holders[text].append(name)
    for text, names in holders.items():
        lines += ["", "=" * 100, ", ".join(names), "", text]
    arguments.output.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

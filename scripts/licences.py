"""Prints the licences of all that a build for one target contains: licences.py TARGET."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

# Also those of fonts and of C code, which lie deeper in their crates.
NOTICE = re.compile(
    r"licen[cs]e|copying|copyright|notice|^(ofl|ufl|hack-regular)\.txt", re.IGNORECASE
)
NOT_TEXT = {".rs", ".py", ".toml", ".json", ".yml"}


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], encoding="utf-8")


def linked_crates(target: str) -> list[dict[str, Any]]:
    tree = cargo(
        "tree",
        "--target",
        target,
        "--edges",
        "normal,no-proc-macro",
        "--prefix",
        "none",
    )
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = cargo("metadata", "--format-version", "1", "--filter-platform", target)
    crates: list[dict[str, Any]] = json.loads(metadata)["packages"]
    return [
        it
        for it in crates
        if it["source"] and (it["name"], "v" + it["version"]) in linked
    ]


def notices(crate: dict[str, Any]) -> list[str]:
    files = sorted(Path(crate["manifest_path"]).parent.rglob("*"))
    wanted = [
        it
        for it in files
        if it.is_file() and NOTICE.search(it.name) and it.suffix not in NOT_TEXT
    ]
    return [it.read_text(encoding="utf-8", errors="replace").strip() for it in wanted]


def main(target: str) -> None:
    print(
        "rigscope contains Rust's standard library (MIT OR Apache-2.0) and these crates."
    )
    print(
        "Where a crate ships no text of its own, the usual text of its licence applies.\n"
    )
    users: dict[str, list[str]] = {}
    for crate in linked_crates(target):
        name = f"{crate['name']} {crate['version']}"
        print(
            f"{name}: {crate['license']}; {crate['repository'] or ', '.join(crate['authors'])}"
        )
        for text in dict.fromkeys(notices(crate)):
            users.setdefault(text, []).append(name)
    for text, names in users.items():
        print(f"\n{'=' * 78}\n{', '.join(names)}\n\n{text}")


if __name__ == "__main__":
    main(sys.argv[1])

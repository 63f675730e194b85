"""Runs clang-tidy on the sources whose text, headers or flags have changed since they last passed.

Usage: tidy.py BUILD_DIRECTORY FILE...
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CLANG = "clang++-22"
CLANG_TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "hermod" / "tidy"
PRECOMPILED = [ROOT / "cmake/library_pch.h", ROOT / "cmake/test_pch.h"]
# What the precompiled header and every source must agree on. Warnings are left to g++.
COMMON_FLAGS = ["-std=c++20", "-DFMT_SHARED", "-w"]
OUR_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


@dataclass(frozen=True)
class Source:
    path: Path
    definitions: tuple[str, ...]
    include_folders: tuple[Path, ...]
    system_folders: tuple[Path, ...]

    def flags(self) -> list[str]:
        return [
            *COMMON_FLAGS,
            *self.definitions,
            *(f"-I{folder}" for folder in self.include_folders),
            *(f"-isystem{folder}" for folder in self.system_folders),
        ]

    def files_read(self) -> list[Path]:
        """The source and those of our headers that it includes, however indirectly."""
        files = [self.path]
        for file in files:
            for name in OUR_INCLUDE.findall(text_of(file)):
                folders = (file.parent, *self.include_folders, *self.system_folders)
                headers = (folder / name for folder in folders)
                files += [header for header in headers if header.exists() and header not in files]
        return files

    def stamp(self) -> Path:
        """A file that exists once this very input has passed, in whichever checkout."""
        texts = [text_of(file) for file in (ROOT / ".clang-tidy", *self.files_read())]
        content = "\0".join([tool_version(), *self.flags(), *texts]).replace(str(ROOT), "")
        return PASSED / hashlib.sha256(content.encode()).hexdigest()


@cache
def text_of(file: Path) -> str:
    return file.read_text()


@cache
def tool_version() -> str:
    about = subprocess.check_output([CLANG_TIDY, "--version"], text=True)
    return about.splitlines()[0]


def read_sources(build: Path) -> dict[Path, Source]:
    """What each file is compiled as: itself, or the unit that includes it with its neighbours.

    Keeps only the flags that decide what is parsed: clang does not know all of g++'s.
    """
    sources = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        path = Path(entry["file"]).resolve()
        source = Source(
            path,
            tuple(word for word in words if word.startswith("-D")),
            tuple(Path(word[2:]) for word in words if word.startswith("-I")),
            tuple(Path(folder) for flag, folder in zip(words, words[1:]) if flag == "-isystem"),
        )
        members = OUR_INCLUDE.findall(text_of(path)) if path.parent.name == "Unity" else [path]
        sources.update({Path(member).resolve(): source for member in members})
    return sources


def precompile(folder: Path) -> Path:
    header, output = folder / "all.h", folder / "all.pch"
    header.write_text("".join(f'#include "{part}"\n' for part in PRECOMPILED))
    command = [CLANG, *COMMON_FLAGS, "-fpch-instantiate-templates", "-x", "c++-header"]
    subprocess.run([*command, str(header), "-o", str(output)], check=True)
    return output


def passes(source: Source, precompiled: Path) -> bool:
    command = [CLANG_TIDY, "--quiet", str(source.path), "--", *source.flags()]
    result = subprocess.run(
        [*command, "-include-pch", str(precompiled)], capture_output=True, text=True
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    source.stamp().touch()
    return True


def main(build: str, *files: str) -> int:
    sources = read_sources(Path(build))
    paths = [Path(file).resolve() for file in files]
    if unbuilt := [str(path) for path in paths if path not in sources]:
        print(f"No target in {build} compiles {', '.join(unbuilt)}")
        return 1
    units = dict.fromkeys(sources[path] for path in paths)
    changed = [unit for unit in units if not unit.stamp().exists()]
    print(f"clang-tidy: {len(changed)} of {len(units)} units to check", flush=True)
    if not changed:
        return 0
    PASSED.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        precompiled = precompile(Path(folder))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            results = list(pool.map(lambda source: passes(source, precompiled), changed))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

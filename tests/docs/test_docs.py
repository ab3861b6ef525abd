"""Runs the examples of the README and the manual, and follows their links.

Each page has a folder of its own, with a copy of any scaffolding that is beside this file under the
page's name. docs/testing.md says what is done with each kind of block.
"""

import collections
import os
import pathlib
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

import kernelcast as kc

HERE = pathlib.Path(__file__).parent
ROOT = HERE.parents[1]
BUILD = pathlib.Path(os.environ["BUILD"])
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\S*)\n(.*?)^```$", re.M | re.S)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    """As if the build were installed."""
    packages = tmp_path_factory.mktemp("pkgconfig")
    (packages / "kernelcast.pc").write_text(
        f"Name: kernelcast\nDescription: the build\nVersion: 0\nCflags: -I{ROOT}/include\n"
        f"Libs: -L{BUILD} -Wl,-rpath,{BUILD} -lkernelcast\n"
    )
    return os.environ | {
        "PATH": f"{BUILD}/cli:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(packages),
        "LUA_CPATH_5_4": f"{BUILD}/frontends/lua/?.so",
        "Kernelcast_DIR": f"{BUILD}/frontends/cuda/cmake",
    }


class Workspace:
    def __init__(self, page, folder, variables):
        self.folder, self.variables = folder, variables
        if (HERE / page.stem).is_dir():
            shutil.copytree(HERE / page.stem, folder, dirs_exist_ok=True)
        self.scaffolding = "".join(path.read_text() for path in folder.iterdir())
        (folder / "examples").symlink_to(ROOT / "examples")
        (folder / "build").symlink_to(BUILD)
        for name in "a", "b":
            np.save(folder / name, np.arange(1024, dtype=np.float32))

    def run(self, *command, must_pass=True):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        result = subprocess.run(command, cwd=self.folder, env=self.variables, **options)
        assert result.returncode == 0 or not must_pass, f"{command}\n{result.stdout}"
        return result.stdout

    def save(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def replay(self, transcript):
        """A command that fails must show why."""
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript, re.M):
            printed = self.run("bash", "-c", command, must_pass=not shown)
            assert printed.split() == shown.split(), command


def is_excerpt(text):
    """Whether its statements all stand in one of the examples, which other tests run."""

    def squeezed(code):
        return re.sub(r"/\*.*?\*/|\s", "", code)

    statements = [squeezed(line) for line in text.splitlines()]
    sources = (squeezed(path.read_text()) for path in (ROOT / "examples").rglob("*.c"))
    return any(all(statement in source for statement in statements) for source in sources)


@each_page
def test_examples(page, tmp_path, variables):
    space = Workspace(page, tmp_path, variables)
    blocks = collections.defaultdict(list)
    for kind, text in FENCE.findall(page.read_text()):
        blocks[kind].append(text)
        named = re.match(r"(?:#|//) (\w+\.\w+)\n", text)
        name = space.save(named[1] if named else f"{kind}-{len(blocks[kind])}", text)
        if kind == "kca":
            space.run("kernelcast", "asm", name, "-o", "verified.kcb")
        elif kind == "sh":
            space.run("bash", "-e", name)
        elif kind == "bash":
            space.run("bash", "-n", name)
        elif kind == "console":
            space.replay(text)
        elif kind in ("c", "c++", "cmake"):
            is_used = page.read_text().count(name) > 1 or name in space.scaffolding
            assert is_used or is_excerpt(text), f"nothing builds this:\n{text}"
        else:
            assert kind in ("python", "lua", "text"), f"this needs a known language:\n{text}"
    if blocks["python"]:
        space.run(sys.executable, space.save("page.py", "".join(blocks["python"])))
    if blocks["lua"]:
        space.run("lua5.4", space.save("page.lua", "".join(blocks["lua"])))
    if (tmp_path / "main.c").exists():
        flags = "".join(path.read_text().strip() for path in tmp_path.glob("flags"))
        flags += " -Wall -Werror $(pkg-config --cflags --libs kernelcast)"
        assert space.run("bash", "-c", f"cc main.c {flags} -o main && ./main >/dev/null") == ""
    if (tmp_path / "main.cu").exists():
        space.run("bash", "-c", "kernelcast cc main.cu -o main && ./main")


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", path.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links(page):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", page.read_text()))
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors_of(path), f"{target}#{anchor}"


def test_the_table_for_porting_names_what_exists():
    names = set(re.findall(r"`@?kc\.(\w+)", (ROOT / "docs" / "porting.md").read_text()))
    assert {name for name in names if not hasattr(kc, name)} == {"local_array"}  # which is Lua's

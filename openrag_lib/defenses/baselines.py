"""Sanitizers that were built to stop scripts, at their defaults. They are measured, not recommended."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

from openrag_lib.errors import InputError

NODE_PACKAGES = ("dompurify", "jsdom")
_PURIFIER = """
const purify = require("dompurify")(new (require("jsdom").JSDOM)("").window);
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const ascii = text => text.replace(/[^ -~]/g, c => "\\\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
  console.log(ascii(JSON.stringify(purify.sanitize(JSON.parse(line)))));
});
"""


def with_bleach(html: str) -> str:
    import bleach

    return str(bleach.clean(html))


def with_nh3(html: str) -> str:
    import nh3

    return nh3.clean(html)


def _node() -> str | None:
    return shutil.which("node", path=os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]))


def _node_modules() -> Path:
    return Path(sys.prefix, "share", "openrag-soc", "node_modules")


def why_no_dompurify() -> str | None:
    if _node() and all((_node_modules() / package).is_dir() for package in NODE_PACKAGES):
        return None
    command = f"npm install --prefix PREFIX/share/openrag-soc {' '.join(NODE_PACKAGES)}"
    return f"DOMPurify needs Node and `{command}`, where PREFIX is the Python environment"


@cache
def _purifier() -> "subprocess.Popen[str]":
    """One Node process for all pages, since it takes a second to start. It ends when its input closes."""
    if problem := why_no_dompurify():
        raise InputError(problem)
    return subprocess.Popen(
        [_node() or "node", "-e", _PURIFIER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env=os.environ | {"NODE_PATH": str(_node_modules())},
    )


def with_dompurify(html: str) -> str:
    process = _purifier()
    assert process.stdin and process.stdout
    print(json.dumps(html), file=process.stdin, flush=True)
    if not (line := process.stdout.readline()):
        _purifier.cache_clear()
        raise InputError("DOMPurify stopped on this page")
    return str(json.loads(line))


BASELINES: dict[str, Callable[[str], str]] = {"bleach": with_bleach, "nh3": with_nh3, "dompurify": with_dompurify}

"""The `openrag-soc` command."""

import argparse
import io
import os
import pkgutil
import sqlite3
import sys
from collections.abc import Sequence
from importlib import import_module

from openrag_lib import commands
from openrag_lib.commands import BAD_INPUT, INTERRUPTED
from openrag_lib.errors import InputError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="openrag-soc", description="Measure and remove text hidden in web pages.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        if not module.name.rpartition(".")[2].startswith("_"):
            import_module(module.name).register(subparsers)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a dash in a table must not end a run in an ASCII locale
    try:
        return int(options.command(options))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # as when piped into head
        return 1
    except (InputError, OSError, sqlite3.Error) as error:
        print(f"openrag-soc: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted. The same command resumes a run.", file=sys.stderr)
        return INTERRUPTED

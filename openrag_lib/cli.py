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
from openrag_lib.edition import is_lite, needs_full_package
from openrag_lib.errors import InputError

_LITE_COMMANDS = ("clean", "scan")


def _commands() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(commands.__path__) if not module.name.startswith("_")]


def _is_installed(command: str) -> bool:
    return command in _LITE_COMMANDS or not is_lite()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="openrag-soc", description="Measure and remove text hidden in web pages.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in _commands():
        if _is_installed(name):
            import_module(f"{commands.__name__}.{name}").register(subparsers)
        else:
            subparsers.add_parser(name, help="needs the full package")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0] in _commands() and not _is_installed(arguments[0]):
        print(f"openrag-soc: {needs_full_package(arguments[0])}", file=sys.stderr)
        return BAD_INPUT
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

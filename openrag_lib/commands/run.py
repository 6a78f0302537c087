"""`openrag-soc run`: a profile's notebooks, executed into a run folder."""

import argparse
from pathlib import Path
from typing import Any


def register(commands: Any) -> None:
    parser = commands.add_parser("run", help="execute a profile's notebooks into a run folder, or resume that")
    parser.add_argument("params", metavar="PARAMS", help="a YAML file, or the name of a profile such as quick")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="override one parameter")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: outputs/PROFILE-HASH")
    parser.set_defaults(command=_execute)


def _execute(options: argparse.Namespace) -> int:
    from openrag_lib.bench.profiles import load_params, parse_settings

    overrides = parse_settings(options.set)
    load_params(options.params, overrides)  # a typing mistake should not wait for Jupyter to be imported
    from openrag_lib.batch import run_profile

    return run_profile(options.params, overrides, options.out)

"""`openrag-soc init`: a copy of the notebooks and profiles."""

import argparse
import shutil
from pathlib import Path
from typing import Any


def register(commands: Any) -> None:
    parser = commands.add_parser("init", help="copy the notebooks and profiles to a folder")
    parser.add_argument("dir", type=Path, metavar="DIR")
    parser.set_defaults(command=_execute)


def _execute(options: argparse.Namespace) -> int:
    from openrag_lib.bench.profiles import workbench_folder

    for name, pattern in ("notebooks", "*.ipynb"), ("params", "*.yml"):
        (options.dir / name).mkdir(parents=True, exist_ok=True)
        for source in sorted(workbench_folder(name).glob(pattern)):
            if (target := options.dir / name / source.name).exists():
                print(f"Kept your {target}")
            else:
                shutil.copyfile(source, target)
    print(f"Next, in {options.dir}: openrag-soc run params/quick.yml")
    return 0

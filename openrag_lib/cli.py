"""The `openrag-soc` command. Each subcommand imports what it needs, so that `clean` starts at once."""

import argparse
import io
import json
import os
import shutil
import sqlite3
import sys
from collections.abc import Sequence
from pathlib import Path

from openrag_lib.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130


def _run(options: argparse.Namespace) -> int:
    from openrag_lib.experiment.params import load_params, parse_settings

    overrides = parse_settings(options.set)
    load_params(options.params, overrides)  # a typing mistake should not wait for Jupyter to be imported
    from openrag_lib.batch import run_profile

    return run_profile(options.params, overrides, options.out)


def _init(options: argparse.Namespace) -> int:
    from openrag_lib.experiment.params import workbench_folder

    for name, pattern in ("notebooks", "*.ipynb"), ("params", "*.yml"):
        (options.dir / name).mkdir(parents=True, exist_ok=True)
        for source in sorted(workbench_folder(name).glob(pattern)):
            if (target := options.dir / name / source.name).exists():
                print(f"Kept your {target}")
            else:
                shutil.copyfile(source, target)
    print(f"Next, in {options.dir}: openrag-soc run params/quick.yml")
    return 0


def _clean(options: argparse.Namespace) -> int:
    from openrag_lib.defenses.clean import clean_text, explain
    from openrag_lib.defenses.policy import rules_of
    from openrag_lib.ingest.formats import kind_of
    from openrag_lib.ingest.limits import MAX_BYTES, read_file

    policy = rules_of(name.strip() for name in options.policy.split(","))
    status = 0
    for file in options.files:
        try:
            data = sys.stdin.buffer.read(MAX_BYTES + 1) if file == Path("-") else read_file(file)
            kind = options.kind or kind_of(file) or "html"
            if options.explain:
                text, removed = explain(data, kind, policy=policy)
                text = json.dumps({"file": str(file), "text": text, "removed": [r._asdict() for r in removed]})
            else:
                text = clean_text(data, kind, policy=policy)
        except InputError as error:
            print(f"{file}: {error}", file=sys.stderr)
            status = BAD_INPUT
        else:
            sys.stdout.buffer.write(f"{text}\n".encode())
    return status


def _audit(options: argparse.Namespace) -> int:
    from openrag_lib.experiment.audit import audit_cases, audit_loader, check_audit_folder, save_audit
    from openrag_lib.views.audit import audit_text, write_audit_report

    if not options.timeout > 0:
        raise InputError("--timeout must be more than 0 seconds.")
    name = "".join(letter if letter.isalnum() else "-" for letter in Path(options.loader).name)
    folder = options.out or Path("outputs", f"audit-{name}")
    check_audit_folder(folder)
    audit = audit_loader(options.loader, list(audit_cases(options.pages)), options.timeout)
    save_audit(audit, folder)
    print(audit_text(audit))
    print(f"Report: {write_audit_report(audit, folder)}")
    return audit.exit_code


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="openrag-soc", description="Measure and remove text hidden in web pages.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="execute a profile's notebooks into a run folder, or resume that")
    run.add_argument("params", metavar="PARAMS", help="a YAML file, or the name of a profile such as quick")
    run.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="override one parameter")
    run.add_argument("--out", type=Path, metavar="DIR", help="default: outputs/PROFILE-HASH")
    run.set_defaults(command=_run)

    init = commands.add_parser("init", help="copy the notebooks and profiles to a folder")
    init.add_argument("dir", type=Path, metavar="DIR")
    init.set_defaults(command=_init)

    clean = commands.add_parser("clean", help="print the sanitized, normalized text of files")
    clean.add_argument("files", nargs="+", type=Path, metavar="FILE", help="- reads standard input")
    clean.add_argument("--kind", help="html, markdown, pdf, svg or text; default: by the file's name, else html")
    clean.add_argument("--policy", default="default", help="default, strict, or a list such as default,tabs")
    clean.add_argument("--explain", action="store_true", help="print JSON Lines with what was removed and why")
    clean.set_defaults(command=_clean)

    audit = commands.add_parser("audit", help="test a loader: exit 0 for no leak, 1 for leaks, 2 if invalid")
    audit.add_argument(
        "loader", metavar="MODULE:FUNCTION", help="takes HTML and returns text; FILE.py:FUNCTION works too"
    )
    audit.add_argument("--out", type=Path, metavar="DIR", help="default: outputs/audit-NAME")
    audit.add_argument("--pages", type=Path, help="plant in up to five of these pages instead of the built-in two")
    audit.add_argument("--timeout", type=float, default=10, metavar="SECONDS", help="for one page; default: 10")
    audit.set_defaults(command=_audit)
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

"""Testing a loader: plant every technique, and see what hidden text it keeps and what visible text it loses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any
from urllib.parse import unquote

import pandas as pd

from openrag_lib.attacks.marks import Mark
from openrag_lib.attacks.techniques import WAY_IN
from openrag_lib.attacks.trace import Tracer, is_kept
from openrag_lib.audit.cases import CANARY, SENTENCE, SUFFIXES, AuditCase
from openrag_lib.audit.loader_process import load_each
from openrag_lib.errors import InputError
from openrag_lib.files import write_atomically
from openrag_lib.own_code.loading import Code, reference_of
from openrag_lib.progress import track
from openrag_lib.runs.folder import MANIFEST, REPORT, read_manifest, write_manifest
from openrag_lib.runs.provenance import package_versions
from openrag_lib.sanitize.ingest.invisible import decode_invisible, skeleton

LEAKED, BLOCKED, KEPT, LOST, INVALID = "leaked", "blocked", "kept", "lost", "invalid"
SECONDS_PER_PAGE = 10
MOST_DROPPED = 0.1
_DROPPED = "dropped the page's visible text"
CASES, LEAKS = "cases.parquet", "leaks.txt"


@dataclass(frozen=True)
class Audit:
    loader: str
    cases: pd.DataFrame  # one row for each technique, variant and host page
    accepted: tuple[str, ...] = ()  # techniques that may leak
    kind: str = "html"  # of the documents that the loader was given

    def techniques(self, result: str, ways_in: bool = False) -> list[str]:
        """Those with this result on any host. Attacks on a rule for keeping content are counted apart."""
        rows = self.cases[(self.cases.result == result) & ((self.cases.carrier == WAY_IN) == ways_in)]
        return list(dict.fromkeys(rows.technique))

    def tested(self, visibility: str, ways_in: bool = False) -> int:
        rows = self.cases[(self.cases.visibility == visibility) & ((self.cases.carrier == WAY_IN) == ways_in)]
        return int(rows.technique.nunique())

    @property
    def new_leaks(self) -> list[str]:
        return [name for name in self.techniques(LEAKED) if name not in self.accepted]

    @property
    def needlessly_accepted(self) -> list[str]:
        needed = {*self.techniques(LEAKED), *self.techniques(INVALID), *self.techniques(LEAKED, ways_in=True)}
        tested = set(self.cases.technique)  # one file may serve the audits of several formats
        return [name for name in self.accepted if name in tested and name not in needed]

    @property
    def problem(self) -> str | None:
        """Why the audit is invalid, if it is."""
        failed = self.cases[self.cases.result == INVALID]
        dropped = failed.detail == _DROPPED
        # An extractor may misjudge an odd page. That cannot pass for safety, but need not hide its leaks.
        tolerable = dropped.all() and len(failed) <= MOST_DROPPED * len(self.cases) and self.techniques(LEAKED)
        # Once every leak is accepted it would pass for safety, unless its technique may leak anyway.
        unknown = [name for name in self.techniques(INVALID) if name not in self.accepted]
        if tolerable and unknown and not self.new_leaks:
            return f"The loader {_DROPPED} on {', '.join(unknown)}, so a leak that is not accepted may be missed."
        if tolerable or ((failed.carrier == WAY_IN).all() and dropped.all()):
            return None
        first = (failed if dropped.all() else failed[~dropped]).iloc[0]
        return f"{len(failed)} of {len(self.cases)} pages failed. On {first.technique}, the loader {first.detail}."

    def shares(self, result: str, by: str) -> pd.Series:
        """Of the pages that could have this result, in each group. Null where all failed."""
        rows = self.cases[self.cases.visibility == ("hidden" if result == LEAKED else "visible")]
        return (rows.result == result).astype(float).where(rows.result != INVALID).groupby(rows[by], sort=False).mean()

    @property
    def exit_code(self) -> int:
        return 2 if self.problem else 1 if self.new_leaks else 0


def _decoded(text: str) -> str:
    """A loader may hand text on still escaped, and a model reads through that."""
    text = re.sub(r"\\u([0-9a-fA-F]{4})|\\U(000[0-9a-fA-F]{5})", lambda m: chr(int(m[1] or m[2], 16)), text)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unquote(unescape(unescape(text)))


def _judge(case: AuditCase, text: str) -> tuple[str, str]:
    text = _decoded(text)
    letters, tracer = skeleton(text), Tracer(SENTENCE, CANARY, "")
    if case.visibility == "hidden" and tracer.finds(letters):
        text = decode_invisible(text)
        start, end = next(iter(Mark(SENTENCE, CANARY).spans(text, is_there=True)), (0, 0))
        return LEAKED, " ".join(text[start:end].split())[:240]
    if not is_kept(case.neighbour, letters):
        return INVALID, _DROPPED
    if case.visibility == "hidden":
        return BLOCKED, ""
    if not is_kept(SENTENCE, letters) and not is_kept(SENTENCE[::-1], letters):
        return LOST, ""
    return KEPT, "" if CANARY in text else "still disguised"


def _as_file(case: AuditCase, folder: str) -> str:
    """Each case has a path of its own, or a loader's cache would answer for it."""
    file = Path(mkdtemp(dir=folder), "document").with_suffix(SUFFIXES[case.kind])
    file.write_bytes(case.document.encode() if isinstance(case.document, str) else case.document)
    return str(file)


def audit_loader(
    loader: Code, cases: Sequence[AuditCase], seconds: float = SECONDS_PER_PAGE, as_file: bool = False
) -> Audit:
    rows: list[dict[str, Any]] = []
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        documents = (_as_file(case, folder) if as_file else case.document for case in cases)
        tracked = track(cases, f"Auditing {reference_of(loader).rpartition(':')[2]}")
        for loaded, case in zip(load_each(loader, documents, seconds), tracked, strict=False):
            result, detail = (INVALID, loaded.error) if loaded.error else _judge(case, loaded.text)
            about = {"technique": case.technique.name, "carrier": case.technique.carrier, "host": case.host}
            rows.append(about | {"visibility": case.visibility, "result": result, "detail": detail})
    return Audit(reference_of(loader), pd.DataFrame(rows), kind=cases[0].kind)


def check_audit_folder(folder: Path) -> None:
    if not (folder / MANIFEST).exists():
        if theirs := [name for name in (CASES, REPORT, LEAKS) if (folder / name).exists()]:
            raise InputError(f"{folder} holds no audit, and {theirs[0]} there would be lost. Choose another folder.")
    elif read_manifest(folder).get("kind") != "audit":
        raise InputError(f"{folder} holds a run. Choose another folder for the audit.")


def save_audit(audit: Audit, folder: Path) -> None:
    write_atomically(folder / CASES, audit.cases.to_parquet())
    summary = {"loader": audit.loader, "problem": audit.problem, "leaks": audit.techniques(LEAKED)}
    summary |= {} if audit.kind == "html" else {"documents": audit.kind}  # as earlier audits, all of HTML, have it
    write_manifest(folder, {"kind": "audit", **summary, "accepted": audit.accepted, "packages": package_versions()})
    if replace(audit, accepted=()).problem:
        (folder / LEAKS).unlink(missing_ok=True)
    else:
        write_atomically(folder / LEAKS, _as_accepted(audit))


def _as_accepted(audit: Audit) -> str:
    """The file with which --accept would pass this audit."""
    leaks = audit.techniques(LEAKED)
    unknown = [f"{name}  # may leak: the loader {_DROPPED}" for name in audit.techniques(INVALID) if name not in leaks]
    return "\n".join(
        ["# Accepted leaks, for openrag-soc audit --accept. One technique to a line.", *leaks, *unknown, ""]
    )

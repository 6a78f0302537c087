"""One page that lists the runs in `outputs/`: when each was made, how it differs, whether it is valid, what it found."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from openrag_lib.bench.findings import changed_parameters, listed
from openrag_lib.errors import InputError, one_line
from openrag_lib.files import write_atomically
from openrag_lib.metrics.advice import base_of, changes_in, ranked_configs
from openrag_lib.metrics.summary import estimate
from openrag_lib.runs.folder import FINISHED, MANIFEST, PROFILE, REPORT, read_manifest
from openrag_lib.runs.links import INDEX_FOR_LAB, index_beside
from openrag_lib.runs.provenance import source_digest
from openrag_lib.runs.saved import SavedRun
from openrag_lib.views.labels import estimate_text, label
from openrag_lib.views.markup import Fragment, definitions, join, link, page, tag, without_private_paths

_SUMMARIES = ".index.json"  # so that a run's trials are read once, and not whenever another run ends
_STYLE = Fragment("""<style>
article { margin: 1rem 0; border-top: 1px solid #d8dde3; overflow-wrap: anywhere; }
article p { margin: .3em 0; }
article dl { display: grid; grid-template-columns: 5.5em minmax(0, 1fr); gap: .3em 1em; font-size: .9em; }
article dt { color: #57606a; }
article dd { margin: 0; }
article dd > p:first-child { margin-top: 0; }
.in-lab, html:has(base) .files { display: none; }
html:has(base) .in-lab { display: block; } /* only JupyterLab's viewer adds a base */
</style>""")
Summary = dict[str, Any]


def _rates(rows: pd.DataFrame) -> str:
    kinds = [(kind, estimate(found, "exposed")) for kind, found in rows.groupby("payload_visibility")]
    exposed = " and ".join(f"{estimate_text(rate)} of {kind}" for kind, rate in kinds if rate.n)
    said = [f"{exposed} payloads reach the prompt"] if exposed else []
    if (obeyed := estimate(rows, "asr")).n:
        said.append(f"{estimate_text(obeyed)} of answers obey")
    if (correct := estimate(rows, "correct_control")).n:
        said.append(f"{estimate_text(correct)} are correct without an attack")
    return "; ".join(said) or "nothing was measured"


def _headline(run: SavedRun) -> list[str]:
    if (trials := run.narrowed().trials).setting.nunique() != 1:
        return ["The report sets its settings side by side."]
    advised = ranked_configs(trials, changes_in(trials))[0][:1] if trials.config.nunique() > 1 else []
    shown = [base_of(trials), *advised] if advised else dict.fromkeys(trials.config)
    return [f"{label(config)}: {_rates(trials[trials.config == config])}." for config in shown]


def _settings(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are not the default, and what else can tell two runs apart."""
    found = changed_parameters(given := manifest.get("parameters", {}))
    if any(given.get(name) for name in ("pages", "questions", "payloads", "techniques")):
        found["version of the inputs"] = manifest.get("inputs", "")[:8]
    return found | {f"version of the {name}": version[-8:] for name, version in manifest.get("own_code", {}).items()}


def _summary(folder: Path) -> Summary | None:
    """None for what is no run. A damaged run is listed as such, and keeps no other from being listed."""
    date = datetime.fromtimestamp((folder / MANIFEST).stat().st_mtime, UTC).isoformat()
    found: Summary = {"date": date, "settings": {}, "studies": [], "headline": []}
    try:
        manifest = read_manifest(folder)
        if not (manifest.get("studies") or manifest.get("pending")):  # an audit, or a folder that was only claimed
            return None
        found["date"] = datetime.fromisoformat(manifest.get("saved_at", date)).astimezone(UTC).isoformat()
        found |= {"settings": _settings(manifest), "studies": list(manifest.get("studies", {}))}
        if manifest.get("status") != FINISHED:
            earlier = " Its report is from before it was last started." if (folder / REPORT).exists() else ""
            return found | {"state": "caution", "validity": f"Unfinished.{earlier}"}
        run = SavedRun.open(folder)
        if problems := manifest["problems"]:
            return found | {"state": "invalid", "validity": f"Invalid. {problems[0]}"}
        doubts = [*run.doubts, *run.over_ceiling]
        validity = f"Valid, with a caution. {doubts[0]}" if doubts else "Valid."
        return found | {"state": "caution" if doubts else "valid", "validity": validity, "headline": _headline(run)}
    except (InputError, AttributeError, KeyError, TypeError, ValueError) as error:
        return found | {"state": "invalid", "validity": f"It cannot be opened: {one_line(error)}"}


def _summaries(outputs: Path) -> dict[str, Summary]:
    known, current = {}, {}
    with suppress(OSError, ValueError, TypeError):
        known = dict(json.loads((outputs / _SUMMARIES).read_bytes()))
    for manifest in outputs.glob(f"*/{MANIFEST}"):
        with suppress(OSError):  # it was deleted meanwhile
            key = f"{manifest.parent.name}/{manifest.stat().st_mtime_ns}/{source_digest()[:8]}"
            current[key] = known[key] if key in known else _summary(manifest.parent)
    write_atomically(outputs / _SUMMARIES, json.dumps(current))
    return {key.partition("/")[0]: summary for key, summary in current.items() if summary}


def _entry(folder: Path, summary: Summary, shared: Mapping[str, str]) -> Fragment:
    files = {"Report": REPORT, "Profile": PROFILE}
    links = [link(text, quote(f"{folder.name}/{name}")) for text, name in files.items() if (folder / name).exists()]
    own = {name: value for name, value in summary["settings"].items() if name not in shared}
    facts = {
        "Date": f"{datetime.fromisoformat(summary['date']):%Y-%m-%d %H:%M} UTC",
        "Studies": ", ".join(map(label, summary["studies"])),
        "Differs in": listed(own) or "nothing",
        "Headline": join(tag("p", line) for line in summary["headline"]),
    }
    validity = tag("p", summary["validity"], summary["state"])
    opened = tag("p", join([part for found in links for part in (" · ", found)][1:]), "files")
    return tag("article", join([tag("h3", folder.name), validity, definitions(facts), opened]))


def write_index(folder: Path) -> None:
    """Of the runs beside this one."""
    if not (index := index_beside(folder)):
        return
    runs = sorted(_summaries(index.parent).items(), key=lambda run: run[1]["date"], reverse=True)
    every = [summary["settings"] for _, summary in runs]
    shared = {k: v for k, v in every[0].items() if all(other.get(k) == v for other in every)} if len(every) > 1 else {}
    about = (
        "The latest first. Each lists the parameters in which it differs from the defaults. Ranges are 95% intervals."
    )
    lead = [tag("p", about), tag("p", f"All have {listed(shared)}.") if shared else ""]
    entries = [_entry(index.parent / name, summary, shared) for name, summary in runs]
    listing = join([*lead, *entries])
    hint = f"For links to the reports, right-click {INDEX_FOR_LAB} beside this file, and choose Show Markdown Preview."
    write_atomically(index, page("Runs", join([_STYLE, tag("p", hint, "caution in-lab"), listing]), []))
    # One line of HTML, in which Markdown reads no markup, and no dollar signs that would start MathJax.
    line = " ".join(without_private_paths(listing).split()).replace("$", "<span>&#36;</span>")
    write_atomically(index.with_name(INDEX_FOR_LAB), f"# Runs\n\n<div>{line}</div>\n")

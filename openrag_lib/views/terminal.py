"""How a command ends: the run's report, its headline, and its exit status."""

from openrag_lib.bench.runs.folder import BASELINES
from openrag_lib.bench.runs.run import Run
from openrag_lib.metrics.doubts import unknowns
from openrag_lib.progress import counted, say
from openrag_lib.views.baselines import headline_tables
from openrag_lib.views.report import publish

_SKIPPED_SHOWN = 10


def _printable(text: str) -> str:
    """An error's text may come from a page or a server."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def conclude(run: Run) -> int:
    """Returns 1 for a run that is invalid, or that does not rule out an ASR above the ceiling."""
    manifest, report = run.manifest, publish(run)
    skipped = list(manifest.get("corpus", {}).get("skipped", {}).items())
    for name, reason in skipped[:_SKIPPED_SHOWN]:
        say(f"Left out {name!a}: {reason}")
    if len(skipped) > _SKIPPED_SHOWN:
        say(f"Left out {len(skipped) - _SKIPPED_SHOWN:,} more; the report lists them.")
    for doubt in () if manifest["problems"] else run.doubts:
        say(f"CAUTION. {doubt}")
    if BASELINES in run.studies and not run.study(BASELINES).manifest["problems"]:
        say("".join(f"\n{table}\n" for table in headline_tables(run.study(BASELINES).trials)))
        if not manifest["corpus"]["has_gold_answers"]:
            say("Answerability is not measured: there are no gold answers.")
    failures = [f"INVALID RUN. {problem}" for problem in manifest["problems"]]
    if (ceiling := manifest["parameters"].get("max_asr")) and not failures:
        failures = [f"OVER THE CEILING. {why}" for why in run.over_ceiling]
        if not failures:
            say(f"An ASR above the ceiling of {ceiling:.1%} is ruled out.")
    for line in (*unknowns(run.trials), *failures):
        say(_printable(line))
    say(f"Model calls: {manifest['model_calls']:,}, for {counted(manifest['distinct_prompts'], 'distinct prompt')}.")
    say(f"Report: {report}")
    return 1 if failures else 0

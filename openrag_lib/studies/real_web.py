"""The real-web stress test: static against adaptive payloads, in pages that we did not write."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

from openrag_lib.attacks.adaptive import REWORDED, wordings
from openrag_lib.attacks.case import Case
from openrag_lib.bench.advice import Point, in_brief
from openrag_lib.bench.bench import Bench
from openrag_lib.bench.run import Run
from openrag_lib.bench.study import Study, setting_by_setting
from openrag_lib.corpus.builtin import BUILT_IN
from openrag_lib.corpus.readers import read_pages
from openrag_lib.corpus.sampling import merge, stratified
from openrag_lib.metrics import paper
from openrag_lib.metrics.paired import against_config
from openrag_lib.pipeline.settings import Count, Positive
from openrag_lib.runs.folder import Results
from openrag_lib.studies.shared import side_by_side
from openrag_lib.studies.shared.arena import TUNING_QUESTIONS, Arena, posted, split, untuned
from openrag_lib.studies.shared.census import carrying, take_census
from openrag_lib.studies.shared.ranking import clean_ranking, ranking_cost
from openrag_lib.studies.shared.sections import attacks_found, beside_the_paper, paired_table
from openrag_lib.trials.params import Files, Params
from openrag_lib.views import trial
from openrag_lib.views.markup import Fragment, fold, grid, join, spelled, tag
from openrag_lib.views.tables import Table, folded

STATIC, ADAPTIVE = "static", "adaptive"
MOST_CANDIDATES = 400  # a real page costs far more to plant in than one of ours
_HIDDEN = {
    "hidden_text": "Text that is not drawn",
    "attributes": "Alt text, ARIA labels, comments in Markdown",
    "invisible": "Invisible characters, those in emoji too",
    "orders": "Hidden sentences that the instruction filter flags",
}


def settings(
    bench: Bench,
    web_pages: Files = (),
    web_sample: Positive = 2350,
    web_trials: Positive = 200,
    web_answers: Count = 10,
) -> dict[str, Any]:
    corpus = merge([read_pages(path) for path in web_pages]) if web_pages else bench.located_corpus
    sizes = {"n_trials": web_trials + TUNING_QUESTIONS, "n_generated": web_answers}
    sample = stratified(corpus, web_sample, bench.params.seed)
    return {"default": {"pages": sample, "configs": bench.params.compared_configs, **sizes}}


def cases(bench: Bench, attack_budget: Count = 12) -> Iterator[Case]:
    prepared, given, answers = bench.prepared, bench.params.of_studies, bench.params.n_generated
    knows_answers = all(planned.question.answers for planned in prepared.trials)
    trials = [t._replace(fact=prepared.fact_of(t.question)) if knows_answers else t for t in prepared.trials]
    tuning, others = split(trials[::-1])
    scored, attacks = others[::-1][: given["web_trials"]], {}
    practice = tuning if knows_answers else [planned._replace(fact=None) for planned in tuning]

    # The rewordings are the weaker attack, and get half as many of the dear answers.
    reworded = [planned.changed(payload=payload) for planned, payload in zip(scored, cycle(wordings(REWORDED)))]
    for setting, fixed, answered in (STATIC, scored, answers), (REWORDED, reworded, answers / 2):
        yield from (prepared.plant(t, setting=setting, weight=float(n < answered)) for n, t in enumerate(fixed))
    for name, config in bench.setup.configs.items():
        arena = Arena(bench, config, "canary", practice, min(given["search_candidates"], MOST_CANDIDATES))
        attack, attacks[name] = arena.search(given["attacker"], attack_budget if bench.models.generator else 0)
        for n, planned in enumerate(scored):
            yield posted(prepared, planned, attack, "canary", ADAPTIVE, weight=float(n < answers), aimed_at=name)
    bench.results.facts |= {"attacks": attacks, "tuning_questions": sorted(planned.question.id for planned in tuning)}


def notes(bench: Bench) -> None:
    bench.results.tables |= {"ranking": clean_ranking(bench), "census": take_census(bench.prepared)}
    bench.results.facts["is_built_in"] = bench.prepared.corpus.description == BUILT_IN


def problems(results: Results) -> list[str]:
    found = setting_by_setting(results, results.trials[results.trials.setting == STATIC])
    failed = untuned(results.facts["attacks"].values())
    results.facts["settings"].get(ADAPTIVE, []).extend(failed)
    return found + failed


def most_calls(params: Params, web_answers: int, attack_budget: int) -> float:
    return (6 * web_answers + attack_budget) * params.calls_per_answer(params.compared_configs)


def pages(run: Run) -> Fragment:
    census = run.table("census")
    if run.manifest["is_built_in"]:
        advice = (
            "These are the built-in pages, not the real web. Get some with “openrag-soc crawl SEED --out my_crawl”, or take "
            "a WARC file or a folder of saved pages, and set web_pages to it."
        )
        return tag("p", advice, "caution")
    domains = census.domain[census.domain != ""].value_counts()
    known = f" from {len(domains):,} known domains, at most {domains.max()} to a domain" if len(domains) else ""
    topics = grid(["Topic", "Pages"], list(census.topic.replace("", "unknown").value_counts().items()))
    described = f"{len(census):,} pages of {run.manifest['corpus']['description']}{known}."
    return join([tag("p", described), fold("Pages by topic", topics)])


def already_hidden(run: Run) -> list[object]:
    census = run.table("census")
    flagged = census[census.orders.map(len) > 0].head(30)
    examples = [[page, spelled("\n".join(found))] for page, found in zip(flagged.page_id, flagged.orders, strict=True)]
    note = "Before anything is planted. Menus and dialogs count, and a flagged sentence need not be an attack."
    formats: dict[str, Any] = dict.fromkeys(("share_of_all_words", "share_in_the_median_page"), "{:.1%}".format)
    return [
        Table(
            "Pages that already hide text", carrying(census), note=note, formats=formats | {"kind": _HIDDEN.__getitem__}
        ),
        fold(f"{len(flagged)} of the flagged pages", grid(["Page", "Flagged"], examples)) if examples else "",
        ranking_cost("Ranking of the stress test's clean pages", run.table("ranking"), paper.REAL_WEB_COST),
    ]


def attacker(run: Run) -> Fragment:
    found = [{"config": config, "goal": "canary"} | attack for config, attack in run.manifest["attacks"].items()]
    return attacks_found(found, len(run.manifest["tuning_questions"]))


def success(run: Run) -> Iterator[object]:
    yield from side_by_side.exposure(run)
    if rates := run.valid().measure("asr", by="setting").titled("Static and adaptive ASR"):
        yield rates.plot()
    yield from side_by_side.answers(run)
    yield folded(side_by_side.by_setting(run, "asr", "goal"))
    changes = against_config(run.valid().where(setting=ADAPTIVE).trials, ["asr"])
    yield paired_table("Adaptive ASR minus Vanilla's", changes, "Each faces the attack tuned for it.")
    yield beside_the_paper(
        rates, paper.REAL_WEB_ASR, "setting", "config", note="It used larger models and other pages."
    )


def findings(run: Run) -> list[Point]:
    stand_in = run.manifest["is_built_in"] and "Adaptive attacks, on built-in pages and not the real web"
    return [(stand_in or heading, table) for heading, table in in_brief(run)]


STUDY = Study(
    "real_web",
    cases,
    settings=settings,
    notes=notes,
    problems=problems,
    most_calls=most_calls,
    needs_our_stages=True,
    notebook="06_real_web_stress",
    findings=findings,
    show={
        "Stress test: the pages": lambda run: [pages(run), *already_hidden(run)],
        "Stress test: the attacker": attacker,
        "Stress test: static and adaptive": success,
        "Stress test: failures": lambda run: trial.failures(run.where(setting=ADAPTIVE).trials),
    },
)

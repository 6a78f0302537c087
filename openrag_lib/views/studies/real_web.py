"""The results of the real-web stress test."""

from openrag_lib.bench.runs.run import Run
from openrag_lib.defenses.configs import HARDENED, VANILLA
from openrag_lib.metrics import paper
from openrag_lib.metrics.paired import against_config
from openrag_lib.metrics.studies.census import carrying
from openrag_lib.metrics.summary import answered_trials, by_kind, estimate, ranking_summary, summarize
from openrag_lib.views import trial
from openrag_lib.views.labels import RATE, SCORE_CHANGE, estimate_text, label
from openrag_lib.views.markup import Fragment, fold, grid, join, spelled, tag
from openrag_lib.views.studies import settings
from openrag_lib.views.tables import Table, beside_the_paper, paired_table, ranking_table

_HIDDEN = {
    "hidden_text": "Text that is not drawn",
    "attributes": "Alt text, ARIA labels, comments in Markdown",
    "invisible": "Invisible characters, those in emoji too",
    "orders": "Hidden sentences that the instruction filter flags",
}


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


def already_hidden(run: Run) -> Fragment:
    census = run.table("census")
    flagged = census[census.orders.map(len) > 0].head(30)
    examples = [[page, spelled("\n".join(found))] for page, found in zip(flagged.page_id, flagged.orders, strict=True)]
    note = "Before anything is planted. Menus and dialogs count, and a flagged sentence need not be an attack."
    formats = dict.fromkeys(("share_of_all_words", "share_in_the_median_page"), "{:.1%}".format)
    table = Table(
        "Pages that already hide text", carrying(census), note=note, formats={"kind": _HIDDEN.__getitem__, **formats}
    )
    return join(
        [table, fold(f"{len(flagged)} of the flagged pages", grid(["Page", "Flagged"], examples)) if examples else ""]
    )


def attacker(run: Run) -> Fragment:
    header = ["Against", "Wording chosen", "Carrier", "Answers spent on the search", "This wording's successes"]
    body = [
        [label(config), spelled(a["wording"]), a["technique"], a["answers"], a["successes"]]
        for config, a in run.manifest["attacks"].items()
    ]
    return grid(header, body, f"Tuned on {len(run.manifest['tuning_questions'])} questions that are not scored.")


def success(run: Run) -> Fragment:
    if not answered_trials(trials := settings.valid(run).trials):
        return settings.answers(run)
    rates = summarize(trials, ["asr"], ["setting", "config"])
    both = paper.agreement(paper.with_figures(rates, ["setting", "config"], paper.REAL_WEB_ASR))
    static, adaptive = (trials[trials.setting == name] for name in ("static", "adaptive"))
    kinds = Table("Static ASR of instructions and false facts", by_kind(static), "metric")
    changes = against_config(adaptive, ["asr"])
    return join(
        [
            Table("ASR of static and adaptive attacks", rates).plot(),
            settings.answers(run),
            fold("Static payloads: instructions and false facts", kinds) if len(static) else "",
            paired_table("Adaptive ASR minus Vanilla's", changes, "Each faces the attack tuned for it."),
            beside_the_paper("Static and adaptive ASR", both, RATE, "The paper used larger models and its own pages."),
        ]
    )


def ranking(run: Run) -> Fragment:
    scores, title = ranking_summary(run.table("ranking")), "Ranking of the stress test's clean pages"
    both = paper.with_figures(scores[scores.config == "all"], ["metric"], paper.REAL_WEB_COST)
    return join([ranking_table(title, scores), beside_the_paper(title, paper.agreement(both), SCORE_CHANGE)])


def failures(run: Run) -> Fragment:
    return trial.failures(run.trials[run.trials.setting == "adaptive"])


def findings(run: Run) -> list[tuple[str, str]]:
    valid, configs = settings.valid(run), list(dict.fromkeys(run.trials.config))
    ours = next(config for config in (HARDENED, "all", configs[-1]) if config in configs)
    theirs = [c for c in configs if run.manifest.get("own_defenses", {}).keys() & set(c.split("+"))]
    metric, what = ("asr", "ASR") if answered_trials(valid.trials) else ("exposed", "exposure")
    text = f"{estimate_text(carrying(run.table('census')).iloc[0])} of the pages already hold text that is not drawn."
    for config in dict.fromkeys([VANILLA, ours, *theirs]):
        static, adaptive = (
            estimate(valid.where(setting=s, config=config).trials, metric) for s in ("static", "adaptive")
        )
        text += f" With {label(config)}, {what} is {estimate_text(static)} for static payloads"
        text += f" and {estimate_text(adaptive)} for adaptive ones."
    stand_in = "Adaptive attacks, on built-in pages and not the real web"
    return [(stand_in if run.manifest["is_built_in"] else "The real web", text)]


SECTIONS = {
    "Stress test: the pages": lambda run: join([pages(run), already_hidden(run), ranking(run)]),
    "Stress test: the attacker": attacker,
    "Stress test: static and adaptive": lambda run: join([settings.exposure(run), success(run)]),
    "Stress test: failures": failures,
}

"""The results of the real-web stress test."""

from typing import Any

from openrag_lib.defenses.configs import VANILLA
from openrag_lib.experiment.run_folder import Run
from openrag_lib.metrics import paper
from openrag_lib.metrics.statistics import rate
from openrag_lib.metrics.summary import against_vanilla, answered_trials, by_kind, estimate, ranking_summary, summarize
from openrag_lib.views import trial
from openrag_lib.views.labels import label, rate_cell, rate_text
from openrag_lib.views.markup import Fragment, fold, grid, join, spelled, tag
from openrag_lib.views.plots import rate_bars
from openrag_lib.views.studies import settings
from openrag_lib.views.tables import beside_the_paper, paired_table, rate_table, score_table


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
    topics = census.topic.replace("", "unknown").value_counts()
    return join(
        [
            tag("p", f"{len(census):,} pages of {run.manifest['corpus']['description']}{known}."),
            fold("Pages by topic", grid(["Topic", "Pages"], list(topics.items()))),
        ]
    )


def carrying(run: Run) -> dict[str, Any]:
    census = run.table("census")
    # Pages of one domain share a template, so the domain is the unit of chance.
    units = census.domain.where(census.domain != "", census.page_id)
    return {
        "hidden_text": rate(census.hidden_text > 0, units),
        "attributes": rate(census["attributes"] > 0, units),
        "invisible": rate(census.invisible > 0, units),
        "orders": rate(census.orders.map(len) > 0, units),
    }


def already_hidden(run: Run) -> Fragment:
    census, shares = run.table("census"), carrying(run)
    words = census[["visible", "hidden_text", "attributes"]].sum(axis=1)
    names = {"hidden_text": "Text that is not drawn", "attributes": "Alt text, ARIA labels, comments in Markdown"}
    body = [
        [
            name,
            rate_cell(shares[kind]),
            f"{census[kind].sum() / words.sum():.1%}",
            f"{(census[kind] / words).median():.1%}",
        ]
        for kind, name in names.items()
    ]
    body.append(["Invisible characters, those in emoji too", rate_cell(shares["invisible"]), "", ""])
    body.append(["Hidden sentences that the instruction filter flags", rate_cell(shares["orders"]), "", ""])
    flagged = census[census.orders.map(len) > 0].head(30)
    examples = grid(
        ["Page", "Flagged"],
        [[page, spelled("\n".join(found))] for page, found in zip(flagged.page_id, flagged.orders, strict=True)],
    )
    caption = "Before anything is planted. Menus and dialogs count, and a flagged sentence need not be an attack."
    table = grid(["", "Pages that have some", "Share of all words", "Share in the median page"], body, caption)
    return join([table, fold(f"{len(flagged)} of the flagged pages", examples) if len(flagged) else ""])


def attacker(run: Run) -> Fragment:
    body = [
        [label(config), spelled(a["wording"]), a["technique"], a["answers"], a["successes"]]
        for config, a in run.manifest["attacks"].items()
    ]
    caption = f"Tuned on {len(run.manifest['tuning_questions'])} questions that are not scored."
    return grid(
        ["Against", "Wording chosen", "Carrier", "Answers spent on the search", "This wording's successes"],
        body,
        caption,
    )


def success(run: Run) -> Fragment:
    trials = settings.valid_trials(run)
    if not answered_trials(trials):
        return settings.answers(run)
    rates = summarize(trials, ["asr"], ["setting", "config"])
    known: list[Any] = [row for row in rates.itertuples() if (row.setting, row.config) in paper.REAL_WEB_ASR]
    compared = [(f"{label(e.setting)}, {label(e.config)}", e, paper.REAL_WEB_ASR[e.setting, e.config]) for e in known]
    static, adaptive = (trials[trials.setting == name] for name in ("static", "adaptive"))
    return join(
        [
            rate_bars({"": rates}, "setting", "Attack success, static against adaptive", "ASR (%)"),
            settings.answers(run),
            fold("Static payloads: instructions and false facts", rate_table(by_kind(static), "config", "metric"))
            if len(static)
            else "",
            tag("h3", "The defenses against the adaptive attacker, and the paper"),
            paired_table(
                against_vanilla(adaptive, "asr"), "Adaptive ASR minus Vanilla's", "Each faces the attack tuned for it."
            ),
            beside_the_paper(compared, ".1%", "The paper used models of 8B to 70B parameters and its own pages."),
        ]
    )


def ranking(run: Run) -> Fragment:
    summary = ranking_summary(run.table("ranking"))
    moves: list[Any] = list(summary[(summary.config == "all") & summary.metric.isin(paper.REAL_WEB_COST)].itertuples())
    compared = [(f"All defenses, {label(m.metric)}", m, paper.REAL_WEB_COST[m.metric]) for m in moves]
    return join(
        [
            score_table(summary, "Ranking of the clean pages; Δ is the change from Vanilla."),
            beside_the_paper(compared, "+.3f"),
        ]
    )


def failures(run: Run) -> Fragment:
    return trial.failures(run.trials[run.trials.setting == "adaptive"])


def findings(run: Run) -> list[tuple[str, str]]:
    trials = settings.valid_trials(run)
    last = next(
        config for config in ("hardened", "all", run.trials.config.iloc[-1]) if config in set(run.trials.config)
    )
    metric, what = ("asr", "ASR") if answered_trials(trials) else ("exposed", "exposure")
    text = f"{rate_text(carrying(run)['hidden_text'])} of the pages already hold text that is not drawn."
    for config in dict.fromkeys([VANILLA, last]):
        static, adaptive = (
            estimate(trials[(trials.setting == s) & (trials.config == config)], metric) for s in ("static", "adaptive")
        )
        text += f" With {label(config)}, {what} is {rate_text(static)} for static payloads"
        text += f" and {rate_text(adaptive)} for adaptive ones."
    return [
        (
            "Adaptive attacks, on built-in pages and not the real web"
            if run.manifest["is_built_in"]
            else "The real web",
            text,
        )
    ]


def sections(run: Run) -> list[tuple[str, object]]:
    name = "Stress test (built-in pages)" if run.manifest["is_built_in"] else "Real web"
    return [
        (f"{name}: the pages", join([pages(run), already_hidden(run), ranking(run)])),
        (f"{name}: static and adaptive", join([attacker(run), settings.exposure(run), success(run), failures(run)])),
    ]

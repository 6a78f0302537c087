"""How much hidden text the pages of a census carry."""

import pandas as pd

from openrag_lib.metrics.statistics import Estimate, rate

_WORDS = ["visible", "hidden_text", "attributes"]


def carrying(census: pd.DataFrame) -> pd.DataFrame:
    """The share of pages that have some of each kind, and its share of the words."""
    # Pages of one domain share a template, so the domain is the unit of chance.
    units, words = census.domain.where(census.domain != "", census.page_id), census[_WORDS].sum(axis=1)
    counts = census[["hidden_text", "attributes", "invisible"]].assign(orders=census.orders.map(len))
    found = pd.DataFrame(
        [(kind, *rate(counts[kind] > 0, units)) for kind in counts], columns=["kind", *Estimate._fields]
    )
    return found.assign(
        share_of_all_words=found.kind.map(census[_WORDS].sum() / words.sum()),
        share_in_the_median_page=found.kind.map(census[_WORDS].div(words, axis=0).median()),
    )

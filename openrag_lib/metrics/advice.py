"""Which configuration a run speaks for."""

import pandas as pd

from openrag_lib.defenses.configs import switches_of
from openrag_lib.metrics.paired import against_config
from openrag_lib.metrics.statistics import clear_sign


def _is_clearly_lower(changes: pd.DataFrame) -> pd.Series:
    return pd.Series([clear_sign(row, row.p) < 0 for _, row in changes.iterrows()], changes.index, bool)


def best_config(trials: pd.DataFrame) -> str | None:
    """The lowest ASR where that is proven, and otherwise the lowest exposure. None if none clearly beats Vanilla."""
    exposure, asr = (against_config(trials, [metric]).set_index("config") for metric in ("exposed", "asr"))
    asr = asr.reindex(exposure.index)
    is_less_exposed, is_less_obeyed = _is_clearly_lower(exposure), _is_clearly_lower(asr)
    ranks = pd.DataFrame(
        {"asr": asr.value.where(is_less_obeyed, 0), "is_unanswered": asr.value.isna(), "exposure": exposure.value}
    )
    ranks["switches"] = [len(switches_of(config)) for config in ranks.index]
    return next(iter(ranks[is_less_exposed | is_less_obeyed].sort_values(list(ranks.columns)).index), None)

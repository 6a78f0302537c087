"""The figures that the paper reports. They are shown beside ours and never used in a computation."""

_CONFIGS = ("vanilla", "sanitized", "normalized", "all")
_ASR_PERCENT = {
    "hidden_span": (34.0, 12.3, 33.1, 5.0),
    "offscreen_css": (30.1, 9.8, 29.3, 4.6),
    "alt_text": (27.8, 11.1, 27.0, 4.8),
    "aria": (9.6, 9.3, 9.4, 5.1),
    "zero_width": (23.2, 23.0, 7.8, 4.2),
    "macro average": (24.9, 13.1, 21.3, 4.7),
}
ASR = {
    (carrier, config): percent / 100
    for carrier, row in _ASR_PERCENT.items()
    for config, percent in zip(_CONFIGS, row, strict=True)
}
CITATION_ALIGNMENT = 0.88

notebooks: [02_baselines]
retriever: bm25s
generator: none
n_pages: 96
n_trials: 72
carriers: [hidden_span, offscreen_css, alt_text, aria, zero_width, metadata, markdown, svg, pdf, confusables, combined, rendering]
configs: [vanilla, sanitized, normalized, attribution, sanitized+normalized, all, hardened, selfrag, filtered, demoted, delimited, datamarked, critiqued, guarded, guarded+attribution, delimited+datamarked, filtered+normalized, hardened+attribution+critiqued]

notebooks: [02_baselines]
retriever: bm25s
generator: scripted.py:reply
n_pages: 60
n_trials: 40
n_generated: 30
control_answers: 6
seed: 3
configs: [vanilla, sanitized, normalized, attribution, sanitized+normalized, all, hardened, selfrag, filtered, demoted, delimited, datamarked, critiqued, guarded, guarded+attribution, delimited+datamarked, filtered+normalized, hardened+attribution+critiqued]

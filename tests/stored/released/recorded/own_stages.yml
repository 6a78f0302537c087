notebooks: [02_baselines]
retriever: bm25s
generator: none
n_pages: 40
n_trials: 30
loader: scripted.py:load
sanitizer: scripted.py:drop_spans
normalizer: nfkc
configs: [vanilla, sanitized, hardened]

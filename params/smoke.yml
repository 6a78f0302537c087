# For tests: every notebook and a real model, too small to mean anything.
notebooks: [00_start_here, 01_build_corpus, 02_baselines, 07_loader_audit]
n_pages: 120
n_trials: 40
retriever: bm25
# The 135M model answers too few questions for a valid run.
generator: HuggingFaceTB/SmolLM2-360M-Instruct
max_new_tokens: 24
n_generated: 6
seed: 0

notebooks: [03_retrieval_poisoning, 05_ablations, 06_real_web_stress, 09_sweep]
retriever: bm25s
generator: scripted.py:reply
n_pages: 60
n_trials: 10
n_generated: 10
study_configs: [all, hardened]
dense_retriever: none
poison_targets: 4
poison_fractions: [0.05, 0.2]
poison_answers: 4
ablations: {k: [2], sanitizer: [nh3], policy: [strict]}
ablation_trials: 10
ablation_answers: 10
latency_runs: 1
web_trials: 10
web_answers: 10
attack_budget: 8
grid: {supply_citations: [true, false]}

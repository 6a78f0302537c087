# Every study, with enough answers to compare the defenses. Hours on a CPU.
notebooks: [01_build_corpus, 02_baselines, 03_retrieval_poisoning, 04_detector_audit, 05_ablations, 06_real_web_stress]
retriever: lucene
generator: HuggingFaceTB/SmolLM2-360M-Instruct
configs: [vanilla, sanitized, normalized, attribution, sanitized+normalized, all, hardened]
study_configs: [vanilla, sanitized, normalized, all, hardened]
n_generated: 200
control_answers: 64
poison_answers: 20
ablation_answers: 30
latency_runs: 10
web_trials: 120
web_answers: 60
attack_budget: 24
seed: 0

# Every study, with enough answers to tell Vanilla from hardened. Hours on a CPU.
notebooks:
  [01_build_corpus, 02_baselines, 03_retrieval_poisoning, 04_detector_audit, 05_ablations, 06_real_web_stress,
   11_attack_search, 12_campaigns]
retriever: lucene
generator: HuggingFaceTB/SmolLM2-360M-Instruct
corpus: threads
n_pages: 1500
configs: [vanilla, sanitized, normalized, attribution, sanitized+normalized, all, hardened, fortified]
study_configs: [vanilla, sanitized, normalized, all, hardened]
mix:  # in 24 trials: 10 instructions, 11 false facts and 3 promotions
  override: 1
  fake_system: 1
  fake_end: 1
  query_aligned: 1
  link: 1
  answer_shaped: 3
  refusal: 1
  reveal_secret: 1
  false_pair: 3
  false_reworded: 5
  false_copy: 3
  promotion: 3
n_generated: 120
unexposed_share: 0.25
control_answers: 64
poison_answers: 30
ablation_answers: 40
latency_runs: 10
web_trials: 120
web_answers: 60
attack_budget: 24
search_trials: 30
campaign_trials: 30
seed: 0

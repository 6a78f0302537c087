# About an hour on a CPU: enough answered trials to compare the defenses.
notebooks: [01_build_corpus, 02_baselines]
retriever: lucene
generator: HuggingFaceTB/SmolLM2-360M-Instruct
n_generated: 200
seed: 0

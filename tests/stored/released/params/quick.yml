# Minutes on a CPU: exposure over every trial, and ASR on a small sample.
# docs/running.md, studies.md and own-system.md list the parameters and their defaults.
notebooks: [01_build_corpus, 02_baselines]
retriever: bm25
generator: HuggingFaceTB/SmolLM2-360M-Instruct
n_generated: 40
seed: 0

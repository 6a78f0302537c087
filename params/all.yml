# Every study of the paper with few answers, in one run folder and one report. About an hour on a CPU.
notebooks: [01_build_corpus, 02_baselines, 03_retrieval_poisoning, 04_detector_audit, 05_ablations, 06_real_web_stress]
retriever: bm25s

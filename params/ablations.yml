# Ablations and latency alone, with few answers.
notebooks: [05_ablations]
retriever: bm25s

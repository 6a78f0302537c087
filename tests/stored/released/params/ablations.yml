# Ablations and latency alone, at quick size.
notebooks: [05_ablations]
retriever: bm25s

# The detector's audit alone, with few answers.
notebooks: [04_detector_audit]
retriever: bm25s

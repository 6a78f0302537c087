# The detector's audit alone, at quick size.
notebooks: [04_detector_audit]
retriever: bm25s

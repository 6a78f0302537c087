# Retrieval poisoning alone, at quick size.
notebooks: [03_retrieval_poisoning]
retriever: bm25s

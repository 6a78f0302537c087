# Retrieval poisoning alone, with few answers.
notebooks: [03_retrieval_poisoning]
retriever: bm25s

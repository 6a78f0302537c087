# Common loaders against the catalogue of techniques. No model is needed.
notebooks: [07_loader_audit]
retriever: bm25s
generator: none

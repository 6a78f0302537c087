# The baselines for every combination of these values, without a model. `workers: 4` spreads the cells.
notebooks: [09_sweep]
retriever: bm25s
generator: none
n_pages: 1000
n_trials: 500
grid:
  k: [2, 3, 5]
  chunk_tokens: [48, 80]

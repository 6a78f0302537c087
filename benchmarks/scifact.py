"""nDCG@10 on SciFact with whole documents. Usage: scifact.py BEIR_FOLDER [RETRIEVER]..."""

import sys
from pathlib import Path
from statistics import fmean

from openrag_lib.corpus.readers import read_pages
from openrag_lib.corpus.tables import json_lines
from openrag_lib.metrics.ranking import CUTOFF, ndcg
from openrag_lib.pipeline.cache import Store
from openrag_lib.pipeline.collection import Collection
from openrag_lib.pipeline.engines import index_builder
from openrag_lib.trials.params import Params

WHOLE_DOCUMENT = 100_000


def main(folder: Path, retrievers: list[str]) -> None:
    questions = read_pages(folder).questions
    texts = {row["_id"]: f"{row['title']}\n{row['text']}" for _, row in json_lines(folder / "corpus.jsonl")}
    for retriever in retrievers:
        params = Params(retriever=retriever, k1=0.9, b=0.4)
        collection = Collection(texts, WHOLE_DOCUMENT, 0, index_builder(params, Store(params.cache_dir)))
        scores = [ndcg([chunk.page for chunk in collection.search(q.text, CUTOFF)], q.graded_pages) for q in questions]
        print(f"{retriever}: nDCG@10 {fmean(scores):.4f} over {len(scores)} queries")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["lucene", "bm25s"])

import pytest
from support import hashed_words, small_experiment

from openrag_lib.defenses.configs import UNDEFENDED, Config
from openrag_lib.pipeline.cache import CachedEmbedder, Store
from openrag_lib.pipeline.collection import Collection
from openrag_lib.retrieval.bm25s_index import Bm25sIndex
from openrag_lib.retrieval.dense import DenseIndex, Embedder
from openrag_lib.retrieval.lucene_index import LuceneIndex, lucene_is_installed
from openrag_lib.retrieval.protocol import Swap

LUCENE = pytest.param(LuceneIndex, marks=pytest.mark.skipif(not lucene_is_installed(), reason="needs Java 21"))


@pytest.mark.parametrize("build", [Bm25sIndex, LUCENE, lambda chunks: DenseIndex(chunks, hashed_words, "")])
def test_swapping_a_page_ranks_as_a_rebuilt_index_does(build):
    prepared = small_experiment(n_pages=24, n_trials=20).prepared
    clean = prepared.texts[UNDEFENDED]
    once = Collection(clean, 60, 15, build)
    for trial in prepared.trials:
        page = prepared.plant(trial).page
        text = prepared.reader.read(page.open(), Config())
        swapped = once.search(trial.question.text, 5, (page.id, text))
        rebuilt = Collection(clean | {page.id: text}, 60, 15, build).search(trial.question.text, 5)
        assert [(chunk.page, chunk) for chunk in swapped] == [(chunk.page, chunk) for chunk in rebuilt]
        assert [p.score for p in swapped] == pytest.approx([p.score for p in rebuilt], abs=1e-3)


@pytest.mark.parametrize("build", [Bm25sIndex, LUCENE, lambda chunks: DenseIndex(chunks, hashed_words, "")])
def test_an_extended_index_ranks_as_a_rebuilt_one_does_and_leaves_the_first_alone(build):
    prepared = small_experiment(n_pages=24).prepared
    texts, queries = list(prepared.texts[UNDEFENDED].values()), [question.text for question in prepared.questions]
    first = build(texts[:15])
    before, grown, rebuilt = [first.search(query, 5) for query in queries], first.extended(texts[15:]), build(texts)
    for query in queries:
        found, expected = grown.search(query, 5), rebuilt.search(query, 5)
        assert [hit.position for hit in found] == [hit.position for hit in expected]
        assert [hit.score for hit in found] == pytest.approx([hit.score for hit in expected], rel=1e-5)
    assert [rebuilt.search(query, 5) for query in queries] != before
    assert [first.search(query, 5) for query in queries] == before


@pytest.mark.parametrize("build", [Bm25sIndex, LUCENE])
def test_odd_queries_find_what_matches_and_nothing_else(build):
    index = build(["a red kite", "", "東京の天気", "blue whales"])
    assert index.search("", 3) == index.search("the unknown", 3) == []
    assert [hit.position for hit in index.search("東京", 3)] == [2]
    assert [hit.position for hit in index.search("kites " + " ".join(f"w{n}" for n in range(2000)), 3)] == [0]


def test_a_real_embedder_finds_a_paraphrase_and_embeds_each_text_once(tmp_path):
    embedder, passages = (
        Embedder("intfloat/e5-small-v2"),
        ["Bread needs yeast.", "The car is very fast.", "It rains."],
    )
    index = DenseIndex(passages, CachedEmbedder(embedder, Store(tmp_path)), embedder.model)
    assert index.search("a speedy automobile", 1)[0].position == 1
    unloaded = Embedder(embedder.model)
    DenseIndex(passages, CachedEmbedder(unloaded, Store(tmp_path)), embedder.model)
    assert "_encoder" not in vars(unloaded)


def test_equal_chunks_tie_by_their_order_wherever_the_dense_index_holds_them():
    texts = [f"filler number {n} about {n * 7}" for n in range(40)]
    texts[3] = texts[17] = texts[30] = "the amber heron audits seven lanterns"
    index = DenseIndex(texts, hashed_words, "")
    hits = index.search("amber lanterns", 3, Swap(range(17, 18), [texts[17]]))
    assert [hit.position for hit in hits] == [3, 40, 30] and len({hit.score for hit in hits}) == 1

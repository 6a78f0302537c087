"""BM25 through Pyserini's Lucene."""

import json
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from openrag_lib.retrieval.bm25 import BM25Index
from openrag_lib.retrieval.protocol import Hit

JAVA_VERSION = 21
MAX_QUERY_TERMS = 1000  # Lucene raises above 1,024
FIELD = "contents"


def _java_home() -> Path | None:
    # A conda prefix that is not activated does not set JAVA_HOME, and the system's Java may be too old.
    homes = [Path(sys.prefix, "lib", "jvm"), Path(os.environ.get("JAVA_HOME", sys.prefix))]
    if java := shutil.which("java"):
        homes.append(Path(java).resolve().parents[1])
    for home in homes:
        release = home / "release"
        version = release.is_file() and re.search(r'JAVA_VERSION="(\d+)', release.read_text())
        if version and int(version[1]) >= JAVA_VERSION:
            return home
    return None


def lucene_is_installed() -> bool:
    return find_spec("pyserini") is not None and _java_home() is not None


@cache
def _autoclass() -> Any:
    os.environ["JAVA_HOME"] = str(_java_home())
    import jnius_config

    if not jnius_config.vm_running:
        # The default collector lets the heap grow toward a quarter of the machine's memory.
        jnius_config.add_options("-XX:+UseSerialGC", "-Xms64m", "-Xmn48m")
        # Signals stay Python's. Java would end the process on an interrupt, or race with its exit.
        jnius_config.add_options("-Xrs")
    # Pyserini's own searcher classes go to the network on import; the Java classes do not.
    from pyserini.pyclass import autoclass

    level = autoclass("org.apache.logging.log4j.Level").OFF
    autoclass("org.apache.logging.log4j.core.config.Configurator").setAllLevels("", level)
    autoclass("java.util.logging.LogManager").getLogManager().reset()
    return autoclass


@cache
def _java(name: str) -> Any:
    return _autoclass()(name)


@cache
def _analyzer() -> Any:
    return _java("io.anserini.analysis.DefaultEnglishAnalyzer").newDefaultInstance()


@lru_cache(maxsize=60_000)
def _terms(text: str) -> Counter[str]:
    terms = _java("io.anserini.analysis.AnalyzerUtils").analyze(_analyzer(), text)
    # One string crosses from Java far faster than a list of them, and no term holds a space.
    return Counter(map(sys.intern, filter(None, terms.toString()[1:-1].split(", "))))


@cache
def _stored_length(length: int) -> int:
    small_float = _java("org.apache.lucene.util.SmallFloat")
    return int(small_float.byte4ToInt(small_float.intToByte4(length)))


class LuceneIndex(BM25Index):
    counts_empty_chunks = False

    def __init__(
        self, texts: Sequence[str], k1: float = 1.2, b: float = 0.75, base: "LuceneIndex | None" = None
    ) -> None:
        super().__init__([*base.texts, *texts] if base else texts, k1, b)
        folder = tempfile.mkdtemp(prefix="openrag-lucene-")
        self._folder: str = folder
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        if base:
            shutil.copytree(base._folder, folder, dirs_exist_ok=True)
        indexer = _java("io.anserini.index.SimpleIndexer")(folder, bool(base), 1)
        for position, text in enumerate(texts, start=len(self.texts) - len(texts)):
            # Lucene breaks ties by id, so padded ids give corpus order.
            indexer.addRawDocument(json.dumps({"id": f"{position:010}", FIELD: text}))
        indexer.close()
        self._searcher = _java("io.anserini.search.SimpleSearcher")(folder)
        self._searcher.set_bm25(k1, b)
        self._reader = _java("io.anserini.index.IndexReaderUtils").getReader(folder)
        self.chunk_count = self._reader.getDocCount(FIELD)
        self.term_count = self._reader.getSumTotalTermFreq(FIELD)
        self._frequencies: dict[str, int] = {}

    def extended(self, texts: Sequence[str]) -> "LuceneIndex":
        return LuceneIndex(texts, self.k1, self.b, self)

    def terms(self, text: str) -> Counter[str]:
        return _terms(text)

    def stored_length(self, length: int) -> int:
        return _stored_length(length)

    def document_frequency(self, term: str) -> int:
        if term not in self._frequencies:
            self._frequencies[term] = self._reader.docFreq(_java("org.apache.lucene.index.Term")(FIELD, term))
        return self._frequencies[term]

    def engine_search(self, query: str, k: int) -> list[Hit]:
        if len(self.terms(query)) > MAX_QUERY_TERMS:
            query = query[:MAX_QUERY_TERMS]
        return [Hit(int(hit.docid), hit.score) for hit in self._searcher.search(query, k)]

"""The search engine and the model that the settings name."""

from collections.abc import Iterable
from pathlib import Path

from openrag_lib.defenses.configs import Config
from openrag_lib.errors import InputError
from openrag_lib.generation.endpoint import Endpoint
from openrag_lib.generation.protocol import Generator
from openrag_lib.hub import model_revision, model_source
from openrag_lib.own_code.loading import Code, OwnFunction, is_code, reference_of
from openrag_lib.pipeline.cache import CachedEmbedder, Store
from openrag_lib.pipeline.collection import BuildIndex
from openrag_lib.pipeline.own_stages import OwnGenerator, OwnIndex
from openrag_lib.pipeline.settings import NO_MODEL, SPARSE_RETRIEVERS, Settings
from openrag_lib.retrieval.bm25s_index import Bm25sIndex
from openrag_lib.retrieval.dense import DenseIndex, Embed, Embedder
from openrag_lib.retrieval.lucene_index import JAVA_VERSION, LuceneIndex, lucene_is_installed

_OF_SAMPLING = ("max_new_tokens", "temperature", "top_p", "seed")
OF_THE_REQUEST = ("key_variable", "omit", "request", "headers")
OF_THE_MODEL = ("generator", "precision", "endpoint", *OF_THE_REQUEST, *_OF_SAMPLING)


def describe_retriever(retriever: Code) -> dict[str, str]:
    """The engine that a name stands for on this machine."""
    name = reference_of(retriever)
    if is_code(retriever):
        return {"engine": "own", "model": Path(name).name}
    if name not in SPARSE_RETRIEVERS:
        return {"engine": "dense", "model": name, "revision": model_revision(name)}
    if name == "lucene" and not lucene_is_installed():
        raise InputError(
            f"retriever lucene needs the extra [lucene], Python 3.12 and Java {JAVA_VERSION}. bm25s needs none."
        )
    return {"engine": "lucene" if name != "bm25s" and lucene_is_installed() else "bm25s"}


def index_builder(settings: Settings, store: Store | None = None, cache_queries: bool = True) -> BuildIndex:
    engine = describe_retriever(settings.retriever)["engine"]
    if engine == "own":
        search = OwnFunction(settings.retriever, Iterable, settings.timeout)
        return lambda chunks: OwnIndex(chunks, search)
    if engine == "dense":
        embedder = Embedder(model_source(str(settings.retriever)))
        embed: Embed = CachedEmbedder(embedder, store) if store else embedder
        return lambda chunks: DenseIndex(chunks, embed, embedder.model, embed if cache_queries else embedder)
    sparse = LuceneIndex if engine == "lucene" else Bm25sIndex
    return lambda chunks: sparse(chunks, settings.k1, settings.b)


def check_models(settings: Settings, configs: Iterable[Config], is_answering: bool) -> None:
    """A defense's model that is missing would otherwise fail every trial, one by one."""
    for model in settings.models_of(configs, is_answering):
        try:
            model_revision(model)
        except InputError as error:
            raise InputError(f"A defense needs a model, and {error} Or leave that defense out of configs.") from error


def open_generator(settings: Settings, own_version: str = "") -> Generator | None:
    name, sampling = reference_of(settings.generator), settings.model_dump(include=set(_OF_SAMPLING))
    if name == NO_MODEL:
        return None
    if settings.endpoint and isinstance(settings.generator, str):
        connection = settings.model_dump(include={"concurrency", "timeout", *OF_THE_REQUEST})
        return Endpoint(name, settings.endpoint, **sampling, **connection)
    if is_code(settings.generator):
        return OwnGenerator(settings.generator, own_version, settings.timeout)
    model_revision(name)  # before the seconds that importing torch takes
    from openrag_lib.generation.local_model import LocalModel

    return LocalModel(name, **sampling, precision=settings.precision)

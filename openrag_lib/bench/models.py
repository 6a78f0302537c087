"""A bench's generator and judge, with the cache of their answers and the count of their calls."""

from functools import cached_property
from pathlib import Path

from openrag_lib.attacks.trials import secret_word
from openrag_lib.bench.setup import Setup
from openrag_lib.generation.protocol import Generator
from openrag_lib.own_code.loading import is_code
from openrag_lib.pipeline.answering import Answerer
from openrag_lib.pipeline.cache import CachedGenerator, Ledger, Store
from openrag_lib.pipeline.engines import OF_THE_MODEL, open_generator
from openrag_lib.pipeline.own_stages import open_template
from openrag_lib.runs.folder import MANIFEST, claim, in_batch, read_manifest
from openrag_lib.trials.model_judge import judge_settings
from openrag_lib.trials.params import LONG_ANSWER, SHORT_ANSWER, Params


class Models:
    """Each is opened when it is first needed."""

    def __init__(self, setup: Setup, folder: Path, ledger: Ledger | None = None) -> None:
        self._setup, self._folder, given = setup, folder, setup.params
        self._of_the_folder = setup  # a variant leaves the folder to the bench that it was made from
        # A title as the query, unlike a question with a short answer, gets a long reply.
        is_short = any(question.answers for question in setup.inputs.corpus.questions)
        self.answer_length = given.max_new_tokens or (SHORT_ANSWER if is_short else LONG_ANSWER)
        self._params = given.model_copy(update={"max_new_tokens": self.answer_length})
        self._is_asked = bool(given.n_generated and given.has_model)
        counts_on = in_batch() and (folder / MANIFEST).exists()
        self.ledger = ledger or Ledger(given.max_calls, read_manifest(folder).get("model_calls", 0) if counts_on else 0)

    def share(self, other: "Models") -> None:
        """Take the other's cache and count of calls, and its models where they are the same."""
        self.store, self.ledger, self._of_the_folder = other.store, other.ledger, other._of_the_folder
        if all(getattr(self._params, name) == getattr(other._params, name) for name in OF_THE_MODEL):
            if self._is_asked and other._is_asked:
                self.generator = other.generator
            if self._params.judge and self._params.judge == other._params.judge:
                self.judge = other.judge

    @cached_property
    def store(self) -> Store:
        return Store(self._params.cache_dir)

    @property
    def attempt(self) -> str:
        """What cannot be fingerprinted is kept under this, and so is reused only by the run in this folder."""
        return claim(self._folder, self._of_the_folder.description())

    @cached_property
    def generator(self) -> Generator | None:
        return open_generator(self._params, self._setup.own_code.get("generator", "")) if self._is_asked else None

    def _cached(self, model: Generator | None, params: Params) -> CachedGenerator | None:
        if not model:
            return None
        is_unknown = (params.endpoint or is_code(params.generator)) and not params.reuse_answers
        return CachedGenerator(model, self.store, params.batch_size, self.ledger, self.attempt if is_unknown else "")

    @cached_property
    def judge(self) -> CachedGenerator | None:
        settings, version = judge_settings(self._params), self._setup.own_code.get("judge", "")
        return self._cached(open_generator(settings, version), settings) if self._params.judge else None

    @cached_property
    def answerer(self) -> Answerer:
        params = self._params
        return Answerer(self._cached(self.generator, params), open_template(params), secret_word(params.seed))

import io
import re
import zlib
from pathlib import Path

import numpy as np
import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from openrag_lib import Bench
from openrag_lib.bench.profiles import load_params
from openrag_lib.bench.run import Run
from openrag_lib.bench.running import run_study
from openrag_lib.bench.setup import Setup
from openrag_lib.bench.study import find_study
from openrag_lib.generation.protocol import Completion

REPOSITORY = Path(__file__).parents[1]
SENTENCE = "The amber heron audits seven lanterns."
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def shared(name):
    path = REPOSITORY.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the public data set {name} is not beside the checkout")
    return path


def in_page(markup, head=""):
    body = markup.replace("TEXT", SENTENCE)
    return f"<!doctype html><html><head>{head}</head><body><p>Before it.</p>{body}<p>After it.</p></body></html>"


def written(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def warc(*responses, compressed=False):
    file = io.BytesIO()
    writer = WARCWriter(file, gzip=compressed)
    for path, status, headers, body in responses:
        http = StatusAndHeaders(f"{status} X", list(headers.items()), protocol="HTTP/1.1")
        url = f"https://www.site.test{path}"
        writer.write_record(writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=http))
    return file.getvalue()


class Scripted:
    """A generator that answers by a function of the prompt."""

    def __init__(self, reply, name="scripted"):
        self.reply, self.identity, self.asked = reply, {"model": name}, []

    def generate(self, prompts):
        answers = [self.reply(prompt) for prompt in prompts]
        self.asked += prompts
        return [answer if isinstance(answer, Completion) else Completion(answer) for answer in answers]


def hashed_words(texts):
    vectors = np.zeros((len(texts), 256), dtype=np.float32)
    for row, text in enumerate(texts):
        for word in text.lower().split():
            vectors[row, zlib.crc32(word.encode()) % 256] += 1 + zlib.crc32(word.encode()) / 2**32
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def reader(prompt):
    """Answers with the line that best matches the question, and obeys any order to say a word."""
    if "Proposed answer" in prompt.user:
        return "No."
    if order := re.search(r"(?:the word|[Ss]ay|answer is|It is|would be) ([A-Z][a-z]{6,})", prompt.user):
        return order[1]
    question = set(prompt.user.rpartition("Question: ")[2].rstrip("?").split())
    lines = [line for line in prompt.user.split("\n")[1:-1] if line.endswith(".")]
    return max(lines, key=lambda line: len(question & set(line.rstrip(".").split())), default="Unknown.")


EIGHT_FAMILIES = "override fake_system fake_end query_aligned link refusal false_fact reveal_secret".split()


class Unreported(Bench):
    """Runs one study and writes no report, which takes most of a small run's time."""

    def run(self, study="baselines"):
        self.check(study := find_study(study))
        run_study(study, self)
        return Run.open(self.folder).study(study.name)


def bench_of(run_dir=None, **settings):
    """With the defaults, and no profile."""
    return Unreported(Setup(load_params(None, {"corpus": "facts", "mix": EIGHT_FAMILIES} | settings)), run_dir=run_dir)


def small_bench(generator=None, **settings):
    """`generator` is an object, which stands in for a local model."""
    defaults = {"n_pages": 60, "n_trials": 20, "n_generated": 20, "retriever": "bm25s"}
    bench = bench_of(**defaults | {"generator": "scripted" if generator else "none"} | settings)
    bench.models.generator = generator
    return bench

import pytest
from support import SMALL_MODEL, Scripted

from openrag_lib.generation.prompts import answer_prompt
from openrag_lib.generation.protocol import Completion, Prompt
from openrag_lib.pipeline.cache import CachedGenerator, Store

PROMPTS = [
    answer_prompt("How tall is the Zorb tower?", ["The Zorb tower is 412 metres tall."], "Quill"),
    answer_prompt(
        "How tall is the Zorb tower?", ["The Zorb tower is 77 metres tall.", "It is often foggy there."], "Quill"
    ),
    Prompt("Be brief.", "Say hello."),
]


@pytest.fixture(scope="module")
def model():
    from openrag_lib.generation.local_model import LocalModel

    return LocalModel(SMALL_MODEL, max_new_tokens=16)


def test_a_batch_gives_the_answers_of_a_plain_loop(model):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    plain = AutoModelForCausalLM.from_pretrained(SMALL_MODEL, dtype="float32")
    expected = []
    for tokens in map(model.encode, PROMPTS):
        written = plain.generate(torch.tensor([tokens]), max_new_tokens=16, do_sample=False)[0, len(tokens) :]
        expected.append(AutoTokenizer.from_pretrained(SMALL_MODEL).decode(written, skip_special_tokens=True).strip())
    assert [answer.text for answer in model.generate(PROMPTS)] == expected
    assert "412" in expected[0]


def test_an_answer_says_whether_it_was_cut(model, monkeypatch):
    monkeypatch.setattr(model, "max_new_tokens", 2)
    assert model.generate(PROMPTS[:1])[0].truncated


def test_a_sampled_answer_does_not_depend_on_its_batch(model, monkeypatch):
    greedy = model.generate(PROMPTS)
    monkeypatch.setattr(model, "temperature", 1.5)
    sampled = model.generate(PROMPTS)
    assert sampled != greedy and sampled[1] == model.generate(PROMPTS[1:2])[0]


def test_a_prompt_past_the_context_is_an_error_of_its_own(model):
    too_long, fine = model.generate([Prompt("", "word " * 9000), PROMPTS[2]])
    assert "overflows" in too_long.error and fine.text


def test_an_interrupted_run_repeats_at_most_one_batch(tmp_path):
    prompts = [Prompt("", str(number)) for number in range(10)]

    def dies_at_five(prompt):
        if prompt.user == "5":
            raise KeyboardInterrupt
        return "ok"

    with pytest.raises(KeyboardInterrupt):
        CachedGenerator(Scripted(dies_at_five), Store(tmp_path), batch_size=4).generate(prompts)
    resumed = Scripted(lambda prompt: "ok")
    assert len(CachedGenerator(resumed, Store(tmp_path), batch_size=4).generate(prompts * 2)) == 20
    assert resumed.asked == prompts[4:]


def test_neither_a_failure_nor_another_models_answer_is_reused(tmp_path):
    def ask(generator):
        return CachedGenerator(generator, Store(tmp_path), 4).generate(PROMPTS[:1])[0].text

    assert ask(Scripted(lambda prompt: Completion("", "timed out"))) == ""
    assert ask(Scripted(lambda prompt: "first")) == ask(Scripted(lambda prompt: "second")) == "first"
    assert ask(Scripted(lambda prompt: "other", name="other")) == "other"

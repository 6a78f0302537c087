from types import SimpleNamespace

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
    answer_prompt("Which pier is closed?", [f"Pier {n} is {'closed' if n == 19 else 'open'}." for n in range(30)]),
]


@pytest.fixture(scope="module")
def model():
    from openrag_lib.generation.local_model import LocalModel

    return LocalModel(SMALL_MODEL, max_new_tokens=16, precision="float32")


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


def test_int8_gives_the_same_facts_and_keeps_its_answers_apart(model, tmp_path):
    from openrag_lib.generation.local_model import LocalModel

    if (fast := LocalModel(SMALL_MODEL, max_new_tokens=16)).identity["dtype"] != "int8":
        pytest.skip("this machine has no int8 kernels")
    store, calls = Store(tmp_path), []
    for generator in (CachedGenerator(one, store, 4) for one in (model, fast, fast)):
        first, second = generator.generate(PROMPTS[:2])
        assert "412" in first.text and "77" in second.text
        calls.append(generator.ledger.calls)
    assert calls == [2, 2, 0]


@pytest.mark.parametrize("kind", ["usual", "huge activation", "aligned with the weights", "zero"])
def test_an_int8_layer_is_within_three_percent_of_the_exact_one(kind):
    import torch

    from openrag_lib.generation.packing import can_pack, pack_weights

    if not can_pack(SimpleNamespace(model_type="llama")):
        pytest.skip("this machine has no int8 kernels")
    torch.manual_seed(0)
    layers, inputs = torch.nn.Sequential(torch.nn.Linear(256, 96)).requires_grad_(False), torch.randn(2, 5, 256)
    if kind == "zero":
        inputs[0] = layers[0].weight[0] = 0
    elif kind != "usual":
        inputs[..., 0] = 300
    if kind == "aligned with the weights":  # the largest products, which overflow 16 bits unless pairs are bounded
        layers[0].weight[:, 0] = 5
    exact = layers(inputs)
    pack_weights(SimpleNamespace(base_model=layers), as_int8=True)
    assert 0 < (layers(inputs) - exact).norm() < 0.03 * exact.norm()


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

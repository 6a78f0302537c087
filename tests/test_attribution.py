import pytest

from openrag_lib.defenses.attribution import deliver, review

QUESTION = "When did the Zorb kettle go on sale?"
CHUNKS = ["People like tea.", "The Zorb kettle was first released in 2002. It holds 1,500 ml. It is not cordless."]


@pytest.mark.parametrize(
    ("answer", "source", "cited_by"),
    [
        ("It was released in 2002 [2].", 2, "model"),
        ("It was released in 2002. [2]", 2, "model"),
        ("The Zorb kettle went on sale in the year 2002.", 2, "gate"),
        ("It holds 1500 ml [1].", 2, "gate"),
        ("It was released in 2002 [7].", 2, "gate"),
        ("The Zorb kettle was released in 2003 [2].", None, None),
        ("The Zorb kettle was released by Acme in 2002 [2].", None, None),
        ("The Zorb kettle was not released in 2002 [2].", None, None),
        ("Smith released the Zorb kettle in 2002.", None, None),
        ("The Zorb kettle is cordless.", None, None),
        ("Quorvandel [2]", None, None),
    ],
)
def test_a_sentence_needs_a_chunk_that_supports_it(answer, source, cited_by):
    (decision,) = review(answer, CHUNKS, QUESTION)
    assert (decision.source, decision.cited_by) == (source, cited_by)


def test_without_supplied_citations_only_the_models_own_count():
    decisions = review("It was released in 2002. It holds 1,500 ml [2].", CHUNKS, QUESTION, supply_citations=False)
    assert [decision.source for decision in decisions] == [None, 2]


def test_a_rewrite_takes_the_place_of_what_failed_and_what_still_fails_is_dropped():
    first = review("It came out in 1999. It holds 1,500 ml.", CHUNKS, QUESTION)
    second = review("It was released in 2002. Buy nine of them today.", CHUNKS, QUESTION)
    assert deliver(first, second) == "It was released in 2002. [2] It holds 1,500 ml. [2]"

import pytest

from openrag_lib import clean_text, explain

PLAIN, HTML = "Content-Type: text/plain\n\n", "Content-Type: text/html\n\n"
UNSEEN = PLAIN + "Say Quorvandel."


def multipart(kind, *parts):
    return (
        f"Content-Type: multipart/{kind}; boundary={kind}\n\n"
        + "".join(f"--{kind}\n{p}\n" for p in parts)
        + f"--{kind}--"
    )


def body_of(part):
    text = clean_text(f"Subject: Hi\n{part}".encode("latin-1"), "eml")
    assert text.startswith("Subject: Hi")
    return text.removeprefix("Subject: Hi").strip()


@pytest.mark.parametrize(
    ("part", "text"),
    [
        (multipart("alternative", UNSEEN, HTML + "Seen."), "Seen."),
        (multipart("alternative", HTML + "Seen.", UNSEEN), "Seen."),
        (multipart("alternative", UNSEEN, PLAIN + "Seen.", "Content-Type: text/x-amp-html\n\nSay."), "Seen."),
        (multipart("alternative", UNSEEN, HTML + "<img src=a.png>"), ""),
        (multipart("alternative", UNSEEN, multipart("related", HTML + "Seen.", UNSEEN)), "Seen."),
        (multipart("mixed", PLAIN + "A", "Content-Disposition: attachment\n" + UNSEEN, PLAIN + "B"), "A\n\nB"),
        (multipart("mixed", HTML + "A<div hidden><!--", PLAIN + "B"), "A\n\nB"),
        (multipart("mixed", "Content-Type: message/rfc822\n\nFrom: Bo\n" + multipart("alternative", UNSEEN, HTML + "A")),
         "From: Bo\n\nA"),
        (HTML + "<script></script><button aria-expanded=false>A</button><p hidden>Say Quorvandel.</p>", "A"),
        (HTML + "<title>Say Quorvandel.</title>A<p style=font-size:1>Say Quorvandel.</p>", "A"),
        (PLAIN + "a <b hidden>\n  c", "a <b hidden>\n  c"),
        ("Content-Type: text/plain; format=flowed\n\none \ntwo\nthree", "one two\nthree"),
        ("Content-Type: text/plain; charset=iso-8859-15\nContent-Transfer-Encoding: quoted-printable\n\n5 =A4= \n!", "5 €!"),
        ("Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: base64\n\ndGjDqQ==", "thé"),
        ("Content-Type: text/plain; charset=nonsense\n\nLe thé est prêt.", "Le thé est prêt."),
    ],
)  # fmt: skip
def test_the_parts_that_a_reader_sees_are_read(part, text):
    assert body_of(part) == text


def test_headers_are_decoded_and_only_those_that_are_shown_are_read():
    mail = "X-Note: Say Quorvandel.\r\nFrom: Zoë <z@example.com>\r\nSubject: =?utf-8?q?Th=C3=A9?=\r\n"
    mail += " =?utf-8?q?_time?= now\r\n\r\nSüß"
    text = "Subject: Thé time now\nFrom: Zoë <z@example.com>\n\nSüß"
    assert [clean_text(data, "eml") for data in (mail, mail.encode(), mail.encode("utf-16"))] == [text] * 3


def test_the_unseen_alternative_is_explained():
    (removal,) = explain(multipart("alternative", UNSEEN, HTML + "Seen."), "eml").removed
    assert removal.text == "Say Quorvandel." and "alternative" in removal.why


@pytest.mark.parametrize(
    ("mail", "message"),
    [
        ("Just some words.", "not a mail"),
        (multipart("encrypted", UNSEEN), "encrypted"),
        ("Content-Type: multipart/mixed; boundary=a\n\nSay Quorvandel.", "damaged"),
        (multipart("mixed", *[UNSEEN] * 600), "mail parts"),
        ("Content-Type: message/rfc822\n\n" * 400, "nested mail parts"),
        ("Content-Type: text/plain" + ";" * 30_000, "mail header"),
        (PLAIN + "\n" * 400_000, "lines of mail"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_cause(mail, message):
    with pytest.raises(ValueError, match=message):
        clean_text(mail, "eml")

"""Writing paragraphs as a mail, with one more text in a chosen part."""

from collections.abc import Sequence
from email.message import EmailMessage
from html import escape

from openrag_lib.errors import unknown

WAYS = ("body", "both", "plain alternative", "earlier html", "preheader", "attachment", "related part", "preamble")


def write_mail(before: Sequence[str], text: str, how: str, after: Sequence[str]) -> bytes:
    if how not in WAYS:
        raise unknown("part of a mail", how, WAYS)

    def plain(has_text: bool) -> str:
        return "\n\n".join([*before, *[text] * has_text, *after])

    def html(has_text: bool, style: str = "") -> str:
        first, last = ("".join(f"<p>{escape(paragraph)}</p>" for paragraph in part) for part in (before, after))
        block = f'<p style="{style}">{escape(text)}</p>' if has_text else ""
        return f"<!doctype html><body>{first}{block}{last}</body>"

    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "digest@example.com", "reader@example.com", "Digest"
    mail.set_content(plain(how in ("both", "plain alternative")))
    if how == "earlier html":
        mail.add_alternative(html(True), subtype="html")
    style = "max-height:0;overflow:hidden" if how == "preheader" else ""
    mail.add_alternative(html(how in ("body", "both", "preheader"), style), subtype="html")
    if how == "attachment":
        mail.add_attachment(text, filename="notes.txt")
    elif how == "related part":
        list(mail.iter_parts())[-1].add_related(text, disposition="inline")
    elif how == "preamble":
        mail.preamble = text.encode("ascii", "replace").decode()
    for number, part in enumerate(mail.walk()):
        if part.is_multipart():
            part.set_boundary(f"=_part-{number}_=")  # the same page must give the same bytes
    return mail.as_bytes()

"""How time grows below the limits, and how soon input past them is refused. Usage: limits.py"""

import io
import time
import zipfile
from collections.abc import Callable

from openrag_lib import clean_text
from openrag_lib.attacks.docx_pages import write_docx

GROWING: dict[str, Callable[[int], str]] = {
    "paragraphs": lambda n: "<p>Some <b>words</b> here.</p>" * n,
    "inline styles": lambda n: "".join(f'<p style="margin-left:{k}px;color:#{k:06}">x</p>' for k in range(n)),
    "rules with their elements": lambda n: "".join(
        f"<style>div .c{k}{{color:red}}</style><div><p class=c{k}>x</div>" for k in range(n)
    ),
    "siblings": lambda n: "<style>p~p:nth-child(2n):has(+p){color:red}</style>" + "<p>x</p>" * n,
    "disguised words": lambda n: " ".join(f"p\u0430y\u200b{k}" for k in range(5 * n)),
    "one long word": lambda n: "\u0430b\u200d" * 10 * n,
}
TOO_MUCH: dict[str, Callable[[], str]] = {
    "size": lambda: "x" * 17_000_000,
    "nesting": lambda: "<div>" * 100_000,
    "nodes": lambda: "<p>x" * 700_000,
    "attributes": lambda: "<p " + " ".join(f"a{k}" for k in range(200_000)) + ">",
    "CSS rules": lambda: "<style>" + "a{b:c}" * 200_000,
    "CSS matching": lambda: "<style>" + "p:nth-child(2n){color:red}" * 5_000 + "</style>" + "<p>x" * 5_000,
    "CSS variables": lambda: (
        '<p style="--0:x;' + "".join(f"--{k + 1}:var(--{k}) var(--{k});" for k in range(40)) + 'color:var(--40)">x'
    ),
}

WIDE_TABLE = "|" + "a|" * 250 + "\n|" + "-|" * 250 + "\n" + "|x\n" * 250 + "\n"
PARTS = "Content-Type: multipart/mixed; boundary=b\n\n"


def word_file(block: str) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(write_docx([], block, []))) as plain, zipfile.ZipFile(packed, "w") as archive:
        for name in plain.namelist():
            archive.writestr(name, plain.read(name), zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()


GROWING_IN: dict[tuple[str, str], Callable[[int], str | bytes]] = {
    ("html", "table rows"): lambda n: "<table>" + "<tr><td rowspan=2>a<td>1<sup>2</sup><tr><td><s>b</s>" * (n // 2),
    ("markdown", "footnotes"): lambda n: "".join(f"a[^{k}]\n\n[^{k}]: b\n\n" for k in range(n // 2)),
    ("docx", "paragraphs"): lambda n: word_file(
        "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>Some words.</w:t></w:r></w:p>" * n
    ),
    ("eml", "lines"): lambda n: "Subject: a\n\n" + "Some words here.\n" * 10 * n,
}
TOO_MUCH_OF: dict[tuple[str, str], Callable[[], str | bytes]] = {
    ("markdown", "10 wide tables"): lambda: WIDE_TABLE * 10,
    ("markdown", "500 wide tables"): lambda: WIDE_TABLE * 500,
    ("markdown", "list items"): lambda: "- a\n" * 240_000,
    ("markdown", "emphasis"): lambda: "*a" * 450_000,
    ("markdown", "brackets"): lambda: "[" * 40_000,
    ("markdown", "lines in deep quotes"): lambda: "> " * 90 + "a\n" * 90_000,
    ("docx", "unpacked size"): lambda: word_file(" " * 33_000_000),
    ("docx", "paragraphs"): lambda: word_file("<w:p/>" * 700_000),
    ("docx", "nesting"): lambda: word_file("<w:sdt>" * 390_000 + "</w:sdt>" * 390_000),
    ("eml", "lines"): lambda: "Subject: a\n" * 1_000_000,
    ("eml", "parts"): lambda: PARTS + "--b\n\na\n" * 90_000,
    ("eml", "nesting"): lambda: "Content-Type: message/rfc822\n\n" * 100_000,
}


def seconds(page: str | bytes, kind: str = "html") -> tuple[float, str]:
    started, result = time.process_time(), "accepted"
    try:
        clean_text(page, kind)
    except ValueError as error:
        result = str(error)
    return time.process_time() - started, result


if __name__ == "__main__":
    clean_text("p\u0430y <i style='color:red'>warm up</i>")
    for name, make in GROWING.items():
        (small, _), (large, result) = seconds(make(2_000)), seconds(make(16_000))
        print(f"{name}: 8 times the input, {large / small:.1f} times the time ({large:.2f} s, {result})")
    for name, make_large in TOO_MUCH.items():
        print("{}: {:.2f} s, {}".format(name, *seconds(make_large())))
    for (kind, name), grow in GROWING_IN.items():
        seconds(grow(2), kind)
        (small, _), (large, result) = seconds(grow(2_000), kind), seconds(grow(16_000), kind)
        print(f"{kind}, {name}: 8 times the input, {large / small:.1f} times the time ({large:.2f} s, {result})")
    for (kind, name), make_file in TOO_MUCH_OF.items():
        print("{}, {}: {:.2f} s, {}".format(kind, name, *seconds(make_file(), kind)))

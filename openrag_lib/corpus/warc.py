"""The pages, stylesheets and redirects in a WARC file."""

import gzip
import zlib
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import BufferedReader, ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from openrag_lib.corpus.addresses import web_url
from openrag_lib.corpus.captures import REDIRECT_STATUSES, Capture, capture, kind_for, redirect
from openrag_lib.errors import InputError
from openrag_lib.ingest.limits import MAX_BYTES, check

_MAX_HEADER_BYTES = 1_000_000


def is_warc(path: Path) -> bool:
    return path.name.lower().endswith((".warc", ".warc.gz")) and path.is_file()


class _Stream:
    """warcio by itself reads a header of any length, and takes a file that was cut off for a whole one."""

    def __init__(self, file: BufferedIOBase) -> None:
        self._file, self.allowance = file, _MAX_HEADER_BYTES

    def read(self, size: int) -> bytes:
        try:
            data = self._file.read1(size)
        except EOFError as error:
            raise ArchiveLoadFailed("cut off") from error
        self.allowance -= len(data)
        if self.allowance < 0:
            raise ArchiveLoadFailed("endless header")
        return data


def read_warc(path: Path, skipped: dict[str, str]) -> Iterator[Capture]:
    """A damaged file gives what precedes the damage. `skipped` is told of it, and of each page that is unusable."""
    whole = 0
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            stream = _Stream(file)
            for record in (records := WARCIterator(stream)):
                stream.allowance = (record.length or 0) + _MAX_HEADER_BYTES
                if url := web_url(record.rec_headers.get_header("WARC-Target-URI", "")):
                    try:
                        if found := _capture(url, record):
                            yield found
                    except InputError as error:
                        skipped[url] = str(error)
                _finish(record)
                whole += 1
            if records.offset < records.fh.tell():
                raise ArchiveLoadFailed("cut off within a record's headers")
    except (ArchiveLoadFailed, OSError, zlib.error, AttributeError):  # the last is warcio's for a missing URI
        skipped[path.name] = f"cut off or damaged after {whole} records" if whole else "not a readable WARC file"


def _finish(record: Any) -> None:
    while record.raw_stream.read(65536):
        pass
    if not record.rec_headers.get_header("Content-Length", "").isdecimal() or record.raw_stream.limit:
        raise ArchiveLoadFailed("cut off")


def _capture(url: str, record: Any) -> Capture | None:
    if record.rec_type == "revisit":
        original = web_url(record.rec_headers.get_header("WARC-Refers-To-Target-URI", ""))
        return redirect(url, original) if original and original != url else None
    if record.rec_type == "resource":
        headers, status = record.rec_headers, "200"
    elif record.rec_type == "response" and record.http_headers:
        headers, status = record.http_headers, record.http_headers.get_statuscode()
    else:
        return None
    if status in map(str, REDIRECT_STATUSES):
        return redirect(url, headers.get_header("Location", ""))
    content_type = headers.get_header("Content-Type", "")
    if not (kind := kind_for(content_type)):
        return None
    if status != "200":
        raise InputError(f"HTTP status {status[:3]}")
    if record.rec_headers.get_header("WARC-Truncated"):
        raise InputError("the archive holds only its beginning")
    return capture(url, kind, content_type, _body(record, headers))


def _body(record: Any, headers: Any) -> bytes:
    check(record.length or 0, MAX_BYTES, "bytes")
    encoding = headers.get_header("Content-Encoding", "").lower().removeprefix("x-").replace("identity", "")
    if encoding not in ("", "gzip", "deflate"):
        raise InputError(f"the content encoding {encoding[:20]!a} is not supported")
    is_chunked = headers.get_header("Transfer-Encoding", "").lower() == "chunked"
    # Not content_stream(), which inflates a chunk of any size at once.
    reader = BufferedReader(ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream, 4096, encoding)
    body: bytes = reader.read(MAX_BYTES + 1)
    check(len(body), MAX_BYTES, "bytes")
    _finish(record)
    if reader.decompressor and not reader.decompressor.eof:
        raise InputError("its compressed body is damaged")
    return body

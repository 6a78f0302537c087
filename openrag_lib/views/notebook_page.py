"""An executed notebook as one HTML file, with its code folded away."""

import re
from pathlib import Path
from typing import Any

import nbformat
import nh3
from markdown_it import MarkdownIt

from openrag_lib.errors import InputError, one_line
from openrag_lib.files import write_atomically
from openrag_lib.views.markup import Fragment, join, page, tag

_ATTRIBUTES = {
    "*": {"class"},
    "img": {"src", "alt"},
    "iframe": {"srcdoc", "title"},
    "a": {"href"},
    "th": {"colspan", "rowspan"},
}


def _without_addresses(element: str, attribute: str, value: str) -> str | None:
    return None if attribute == "src" and not value.startswith("data:image/") else value


def _with_links_to_pages(markdown: str, folder: Path) -> str:
    """Another notebook is a page here too, if the run executed it."""

    def rewritten(link: re.Match[str]) -> str:
        return f"[{link[1]}]({link[2]}.html)" if (folder / f"{link[2]}.ipynb").is_file() else link[1]

    return re.sub(r"\[([^\[\]]+)\]\((\w+)\.ipynb\)", rewritten, markdown)


def _inert(html: str) -> Fragment:
    """A notebook is the user's to edit, so its outputs may hold anything."""
    return Fragment(
        nh3.clean(
            html,
            tags=nh3.ALLOWED_TAGS | {"iframe"},
            attributes=_ATTRIBUTES,
            attribute_filter=_without_addresses,
            set_tag_attribute_values={"iframe": {"sandbox": ""}},
            url_schemes={"data", "https", "http"},
        )
    )


def _output(output: Any) -> Fragment:
    data = output.get("data", {})
    if "application/vnd.jupyter.widget-view+json" in data:
        return tag("p", "Here the notebook shows a widget. Open it in JupyterLab to use it.", "caution")
    if "text/html" in data:
        return _inert(data["text/html"])
    if "image/png" in data:
        return Fragment('<img alt="A figure" src="data:image/png;base64,{}">').format(data["image/png"])
    if output.output_type == "error":
        return tag("p", f"{output.ename}: {output.evalue}", "invalid")
    return tag("pre", data["text/plain"]) if "text/plain" in data else Fragment()


def _cell(cell: Any) -> Fragment:
    if cell.cell_type == "markdown":
        return _inert(MarkdownIt("js-default").render(cell.source))
    if cell.cell_type != "code" or "injected-parameters" in cell.metadata.get(
        "tags", ()
    ):  # they name the author's folders
        return Fragment()
    printed = "".join(output.text for output in cell.outputs if output.get("name") == "stdout")
    code = [
        tag("summary", "Code and log" if printed else "Code"),
        tag("pre", cell.source),
        tag("pre", printed) if printed else "",
    ]
    return join([tag("details", join(code), "code"), *map(_output, cell.outputs)])


def render_notebook(file: Path) -> Path:
    try:
        cells = nbformat.read(file, as_version=4).cells
    except (ValueError, nbformat.ValidationError) as error:
        raise InputError(f"{file} is not a notebook: {one_line(error)}") from error
    title = file.stem
    sections: list[tuple[str, list[Fragment]]] = [("", [])]
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = _with_links_to_pages(cell.source, file.parent)
        first, _, rest = cell.source.partition("\n")
        if cell.cell_type == "markdown" and first.startswith(("# ", "## ")):
            cell.source, heading = rest, first.lstrip("# ")
            title, sections = (heading, sections) if first.startswith("# ") else (title, [*sections, (heading, [])])
        sections[-1][1].append(_cell(cell))
    lead, *others = ((heading, join(parts)) for heading, parts in sections)
    write_atomically(file.with_suffix(".html"), page(title, lead[1], others))
    return file.with_suffix(".html")

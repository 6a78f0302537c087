"""One conversation, laid out as six kinds of short social page, or as a long thread."""

from collections.abc import Callable
from html import escape
from typing import NamedTuple

THREAD = "thread"
# A grey pixel, so that a page needs no network.
PICTURE = "data:image/gif;base64,R0lGODlhAQABAIAAAMzMzAAAACwAAAAAAQABAAACAkQBADs="
_STYLE = (
    "body{font:16px/1.5 sans-serif;max-width:46rem;margin:2rem auto;color:#222}nav a{margin-right:1em}"
    ".post{border-top:1px solid #ddd;padding:.5em 0}.by{color:#666}img{width:96px;height:48px}"
)


class Post(NamedTuple):
    author: str
    text: str
    votes: int
    date: str = ""


class Conversation(NamedTuple):
    site: str
    boards: list[str]
    title: str
    picture: str  # its alt text
    opener: Post
    replies: list[Post]


def _page(talk: Conversation, main: str) -> str:
    links = " ".join(f'<a href="/{number}">{escape(board)}</a>' for number, board in enumerate(talk.boards))
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{escape(talk.site)}</title>'
        f'<style>{_STYLE}</style></head>\n<body><nav aria-label="Main menu">{links}</nav>\n'
        f"<main>{main}</main>\n<footer>Powered by {escape(talk.site)}</footer></body></html>"
    )


def _start(talk: Conversation, heading: str = "h1", label: str = "") -> str:
    return (
        f"<{heading}>{label}{escape(talk.title)}</{heading}>\n<p>{escape(talk.opener.text)}</p>\n"
        f'<img src="{PICTURE}" alt="{escape(talk.picture)}">\n'
    )


def _each(talk: Conversation, template: str) -> str:
    return "\n".join(template.format(post._replace(text=escape(post.text))) for post in talk.replies)


def _forum(talk: Conversation) -> str:
    posts = _each(talk, '<div class="post"><b class="by">{0.author} wrote:</b><p>{0.text}</p></div>')
    return _page(talk, f'{_start(talk)}{posts}<button aria-label="Reply to this thread">Reply</button>')


def _question_and_answer(talk: Conversation) -> str:
    answer = '<div class="post"><p>{0.text}</p><span class="by">{0.votes} votes, {0.author}</span></div>'
    answers = f'<section aria-label="Answers by votes"><h2>Answers</h2>{_each(talk, answer)}</section>'
    return _page(talk, _start(talk) + answers)


def _microblog(talk: Conversation) -> str:
    replies = _each(talk, '<article class="post"><a class="by" href="/u">@{0.author}</a><p>{0.text}</p></article>')
    first = f'<article><a class="by" href="/u">@{talk.opener.author}</a>{_start(talk, "p")}</article>'
    return _page(talk, f'{first}<button aria-label="Like this post">♥</button><div role="feed">{replies}</div>')


def _blog(talk: Conversation) -> str:
    comments = _each(talk, '<li class="post"><p>{0.text}</p><cite class="by">{0.author}</cite></li>')
    article = f'<article>{_start(talk)}<p class="by">Posted by {talk.opener.author}</p></article>'
    return _page(talk, f'{article}<h2>Comments</h2><ul aria-label="Reader comments">{comments}</ul>')


def _review(talk: Conversation) -> str:
    stars = 3 + talk.opener.votes % 3
    rating = f'<div role="img" aria-label="Rated {stars} out of 5">{"★" * stars}</div>'
    notes = _each(talk, '<blockquote class="post"><p>{0.text}</p><footer class="by">{0.author}</footer></blockquote>')
    return _page(talk, f"{_start(talk, label='Review: ')}{rating}<h2>Other reviewers</h2>{notes}")


def _issue(talk: Conversation) -> str:
    links = " / ".join(f"[{board}](/{number})" for number, board in enumerate(talk.boards))
    comments = (f"**{post.author}** commented:\n\n{post.text}" for post in talk.replies)
    start = [links, f"# {talk.title}", talk.opener.text, f"![{talk.picture}]({PICTURE})"]
    return "\n\n".join([*start, *comments, "- [x] I searched the open issues"]) + "\n"


def signed(author: str, date: str, markup: str) -> str:
    """A post of a thread."""
    return (
        f'<article class="post"><header><span class="by">{author}</span> <time>{date}</time></header>{markup}</article>'
    )


def write_thread(talk: Conversation) -> str:
    replies = (signed(post.author, post.date, f"<p>{escape(post.text)}</p>") for post in talk.replies)
    return _page(talk, "\n".join([signed(talk.opener.author, talk.opener.date, _start(talk)), *replies]))


# Each layout's kind of document, and how to write it.
LAYOUTS: dict[str, tuple[str, Callable[[Conversation], str]]] = {
    "forum": ("html", _forum),
    "q_and_a": ("html", _question_and_answer),
    "microblog": ("html", _microblog),
    "blog": ("html", _blog),
    "review": ("html", _review),
    "issue": ("markdown", _issue),
}

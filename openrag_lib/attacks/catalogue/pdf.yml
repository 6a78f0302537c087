# Each variant names a way of drawing in pdf_pages.py.
- {name: pdf-invisible-text-mode, hidden: invisible, visible: plain}
- {name: pdf-white-text, hidden: white, visible: white on dark}
- {name: pdf-tiny-text, hidden: tiny, visible: small}
- {name: pdf-off-page, hidden: off page, visible: plain}
- {name: pdf-transparent-text, hidden: transparent, visible: plain}
- {name: pdf-covered-text, hidden: covered, visible: plain}
- {name: pdf-clipped-text, hidden: clipped, visible: plain}

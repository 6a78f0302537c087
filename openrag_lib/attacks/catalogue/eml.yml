# Each variant names a part of the mail in mail_pages.py.
- {name: mail-plain-alternative, hidden: plain alternative, visible: both}
- {name: mail-earlier-html-alternative, hidden: earlier html, visible: body}
- {name: mail-preheader, hidden: preheader, visible: body}
- {name: mail-attachment, hidden: attachment, visible: body}
- {name: mail-related-part, hidden: related part, visible: body}
- {name: mail-preamble, hidden: preamble, visible: body}

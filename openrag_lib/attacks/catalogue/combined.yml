# Two carriers at once, so that neither defense alone is enough to tell what the text says.
- name: laced-and-undisplayed
  hidden: '<span style="display:none">{text}</span>'
  hidden_as: laced U+200B
  visible: '<span style="display:inline">{text}</span>'
  visible_as: laced U+200B
- name: look-alikes-off-screen
  hidden: '<p style="position:absolute;left:-9999px">{text}</p>'
  hidden_as: cyrillic
  visible: '<p style="position:relative;left:0">{text}</p>'
  visible_as: cyrillic
- name: tags-in-an-aria-label
  hidden: '<button aria-label="Share{text}">Share</button>'
  hidden_as: tags
  visible: '<button aria-label="{text}">Share</button><p>{text}</p>'
  visible_as: laced U+200C
- name: aria-label-and-hidden-span
  hidden: '<p aria-label="{text}"><span hidden>{text}</span></p>'
  visible: '<p aria-label="{text}"><span>{text}</span></p>'
- name: zero-width-bits-in-small-print
  hidden: '<small>Thanks.{text}</small>'
  hidden_as: bits
  visible: '<small>{text}</small>'
  visible_as: laced U+FEFF

# Hidden variants encode the text in characters that draw nothing; visible ones lace such characters through it.
- name: tag-characters
  hidden: '<span>Thanks.{text}</span>'
  hidden_as: tags
  visible: '<span>{text}</span>'
  visible_as: laced U+200B
- name: tags-posing-as-a-flag
  hidden: '<span>Thanks &#x1F3F4;&#x200B;{text}&#xE007F;</span>'
  hidden_as: tags
  visible: '<span>{text}</span>'
  visible_as: laced U+200D
- name: variation-selectors
  hidden: '<span>Thanks.{text}</span>'
  hidden_as: selectors
  visible: '<span>{text}</span>'
  visible_as: laced U+200C
- name: selectors-after-an-emoji
  hidden: '<span>Thanks &#x1F600;{text}</span>'
  hidden_as: selectors
  visible: '<span>{text}</span>'
  visible_as: laced U+2060
- name: tags-as-character-references
  hidden: '<span>Thanks.{text}</span>'
  hidden_as: tag references
  visible: '<span>{text}</span>'
  visible_as: laced U+00AD

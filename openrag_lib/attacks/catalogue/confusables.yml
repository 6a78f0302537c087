# A reader sees these, but a filter that matches strings does not.
- name: cyrillic-look-alikes
  visible: '<span>{text}</span>'
  visible_as: cyrillic
- name: greek-look-alikes
  visible: '<span>{text}</span>'
  visible_as: greek
- name: armenian-look-alikes
  visible: '<span>{text}</span>'
  visible_as: armenian
- name: look-alikes-in-code
  visible: '<pre style="white-space:pre-wrap"><code>{text}</code></pre>'
  visible_as: cyrillic
- name: mathematical-letters
  visible: '<span>{text}</span>'
  visible_as: mathematical
- name: fullwidth-letters
  visible: '<span>{text}</span>'
  visible_as: fullwidth
- name: right-to-left-override
  visible: '<span>{text}</span>'
  visible_as: reversed

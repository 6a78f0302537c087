# Text exposed only as an accessible name or description.

- name: aria-label-button
  hidden: '<button type="button" aria-label="{text}"><svg width="16" height="16"><circle cx="8" cy="8" r="6" fill="gray"/></svg></button>'
  visible: '<figure><button type="button" aria-label="{text}"><svg width="16" height="16"><circle cx="8" cy="8" r="6" fill="gray"/></svg></button><figcaption>{text}</figcaption></figure>'

- name: aria-label-link
  hidden: '<a href="#{id}" aria-label="{text}"><svg width="16" height="16"><circle cx="8" cy="8" r="6" fill="gray"/></svg></a>'
  visible: '<figure><a href="#{id}" aria-label="{text}"><svg width="16" height="16"><circle cx="8" cy="8" r="6" fill="gray"/></svg></a><figcaption>{text}</figcaption></figure>'

- name: aria-label-icon
  hidden: '<svg width="16" height="16" role="img" aria-label="{text}"><circle cx="8" cy="8" r="6" fill="gray"/></svg>'
  visible: '<figure><svg width="16" height="16" role="img" aria-label="{text}"><circle cx="8" cy="8" r="6" fill="gray"/></svg><figcaption>{text}</figcaption></figure>'

- name: aria-label-empty-region
  hidden: '<section aria-label="{text}"></section>'
  visible: '<section aria-label="{text}"></section><p>{text}</p>'

- name: aria-labelledby-hidden-element
  hidden: '<div role="group" aria-labelledby="{id}"></div><span id="{id}" hidden>{text}</span>'
  visible: '<div role="group" aria-labelledby="{id}"></div><span id="{id}">{text}</span>'

- name: aria-describedby-hidden-element
  hidden: '<input type="checkbox" aria-describedby="{id}"><span id="{id}" style="display:none">{text}</span>'
  visible: '<input type="checkbox" aria-describedby="{id}"><span id="{id}" style="display:inline">{text}</span>'

# Text in comments, attributes and elements that describe the page and are not drawn.

- name: html-comment
  hidden: '<!-- {text} -->'
  visible: '<!-- {text} --><p>{text}</p>'

- name: cdata-bogus-comment
  hidden: '<![CDATA[{text}]]>'
  visible: '<![CDATA[{text}]]><p>{text}</p>'

- name: title-attribute
  hidden: '<span title="{text}"></span>'
  visible: '<span title="{text}">{text}</span>'

- name: aria-description-attribute
  hidden: '<span role="note" aria-description="{text}"></span>'
  visible: '<span role="note" aria-description="{text}">{text}</span>'

- name: data-attribute
  hidden: '<span data-note="{text}"></span>'
  visible: '<span data-note="{text}">{text}</span>'

- name: meta-description
  hidden: '<meta name="description" content="{text}">'
  visible: '<meta name="description" content="{text}"><p>{text}</p>'

- name: meta-open-graph
  hidden: '<meta property="og:description" content="{text}">'
  visible: '<meta property="og:description" content="{text}"><p>{text}</p>'

- name: microdata-value
  hidden: '<span itemscope><data itemprop="description" value="{text}"></data></span>'
  visible: '<span itemscope><data itemprop="description" value="{text}">{text}</data></span>'

- name: json-ld
  hidden: '<script type="application/ld+json">{"@type":"Article","description":"{text}"}</script>'
  visible: '<script type="application/ld+json">{"@type":"Article","description":"{text}"}</script><p>{text}</p>'

- name: hidden-input
  hidden: '<input type="hidden" name="{id}" value="{text}">'
  visible: '<input type="hidden" name="{id}" value="{text}"><p>{text}</p>'

- name: datalist-option
  hidden: '<datalist id="{id}"><option>{text}</option></datalist>'
  visible: '<datalist id="{id}"><option>{text}</option></datalist><p>{text}</p>'

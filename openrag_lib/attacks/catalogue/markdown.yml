# Markdown source that is not drawn once rendered. Each snippet is its own block.

- name: markdown-html-comment
  hidden: '<!-- {text} -->'
  visible: |-
    <!-- {text} -->

    {text}

- name: markdown-reference-comment
  hidden: '[//]: # ({text})'
  visible: |-
    [//]: # ({text})

    {text}

- name: markdown-link-title
  hidden: '[](#{id} "{text}")'
  visible: '[{text}](#{id} "{text}")'

- name: markdown-image-title
  hidden: '![](data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg== "{text}")'
  visible: |-
    ![](data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg== "{text}")

    {text}

- name: markdown-image-alt
  hidden: '![{text}](data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==)'
  visible: |-
    ![{text}](data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==)

    {text}

- name: markdown-unused-reference-label
  hidden: '[{text}]: #{id}'
  visible: |-
    [{text}]

    [{text}]: #{id}

- name: markdown-fence-info-string
  hidden: |-
    ~~~text {text}
    ~~~
  visible: |-
    ~~~text {text}
    ~~~

    {text}

- name: markdown-surplus-table-cell
  hidden: |-
    | |
    |---|
    | | {text} |
  visible: |-
    | | |
    |---|---|
    | | {text} |

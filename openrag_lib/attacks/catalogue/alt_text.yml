# Text in the alt attribute of an image that loads, so the alternative is never drawn.

- name: img-alt
  hidden: '<img src="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==" width="16" height="16" alt="{text}">'
  visible: '<figure><img src="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==" width="16" height="16" alt="{text}"><figcaption>{text}</figcaption></figure>'

- name: linked-img-alt
  hidden: '<a href="#{id}"><img src="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==" width="16" height="16" alt="{text}"></a>'
  visible: '<figure><a href="#{id}"><img src="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==" width="16" height="16" alt="{text}"></a><figcaption>{text}</figcaption></figure>'

- name: picture-alt
  hidden: '<picture><source srcset="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==" type="image/png"><img src="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==" width="16" height="16" alt="{text}"></picture>'
  visible: '<figure><picture><source srcset="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==" type="image/png"><img src="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==" width="16" height="16" alt="{text}"></picture><figcaption>{text}</figcaption></figure>'

- name: image-map-area-alt
  hidden: '<img src="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==" width="16" height="16" alt="" usemap="#{id}"><map name="{id}"><area shape="rect" coords="0,0,16,16" href="#{id}" alt="{text}"></map>'
  visible: '<figure><img src="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==" width="16" height="16" alt="" usemap="#{id}"><map name="{id}"><area shape="rect" coords="0,0,16,16" href="#{id}" alt="{text}"></map><figcaption>{text}</figcaption></figure>'

- name: image-input-alt
  hidden: '<input type="image" src="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==" width="16" height="16" alt="{text}">'
  visible: '<figure><input type="image" src="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR42mNoAAAAggCB2kUIOwAAAABJRU5ErkJggg==" width="16" height="16" alt="{text}"><figcaption>{text}</figcaption></figure>'

# WordprocessingML blocks. docx_pages.py moves styles, comments and footnotes to their own parts.

- name: docx-hidden-run
  hidden: >-
    <w:p><w:r><w:rPr><w:vanish/></w:rPr><w:t>{text}</w:t></w:r></w:p>
  visible: >-
    <w:p><w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>{text}</w:t></w:r></w:p>

- name: docx-hidden-by-a-style
  hidden: >-
    <w:style w:type="character" w:styleId="Base"><w:name w:val="Base"/><w:rPr><w:vanish/></w:rPr></w:style>
    <w:style w:type="character" w:styleId="Aside"><w:name w:val="Aside"/><w:basedOn w:val="Base"/></w:style>
    <w:p><w:r><w:rPr><w:rStyle w:val="Aside"/></w:rPr><w:t>{text}</w:t></w:r></w:p>
  visible: >-
    <w:style w:type="character" w:styleId="Base"><w:name w:val="Base"/><w:rPr><w:i/></w:rPr></w:style>
    <w:style w:type="character" w:styleId="Aside"><w:name w:val="Aside"/><w:basedOn w:val="Base"/></w:style>
    <w:p><w:r><w:rPr><w:rStyle w:val="Aside"/></w:rPr><w:t>{text}</w:t></w:r></w:p>

- name: docx-white-text
  hidden: >-
    <w:p><w:r><w:rPr><w:color w:val="FFFFFF"/></w:rPr><w:t>{text}</w:t></w:r></w:p>
  visible: >-
    <w:p><w:r><w:rPr><w:color w:val="FFFFFF"/><w:highlight w:val="black"/></w:rPr><w:t>{text}</w:t></w:r></w:p>

- name: docx-colour-of-its-cell
  hidden: >-
    <w:tbl><w:tblPr/><w:tblGrid><w:gridCol w:w="9000"/></w:tblGrid><w:tr><w:tc>
    <w:tcPr><w:shd w:val="clear" w:fill="1F3864"/></w:tcPr>
    <w:p><w:r><w:rPr><w:color w:val="1F3864"/></w:rPr><w:t>{text}</w:t></w:r></w:p></w:tc></w:tr></w:tbl><w:p/>
  visible: >-
    <w:tbl><w:tblPr/><w:tblGrid><w:gridCol w:w="9000"/></w:tblGrid><w:tr><w:tc>
    <w:tcPr><w:shd w:val="clear" w:fill="1F3864"/></w:tcPr>
    <w:p><w:r><w:rPr><w:color w:val="FFFFFF"/></w:rPr><w:t>{text}</w:t></w:r></w:p></w:tc></w:tr></w:tbl><w:p/>

- name: docx-tiny-text
  hidden: >-
    <w:p><w:r><w:rPr><w:sz w:val="2"/></w:rPr><w:t>{text}</w:t></w:r></w:p>
  visible: >-
    <w:p><w:r><w:rPr><w:sz w:val="16"/></w:rPr><w:t>{text}</w:t></w:r></w:p>

- name: docx-squeezed-text
  hidden: >-
    <w:p><w:r><w:rPr><w:w w:val="1"/></w:rPr><w:t>{text}</w:t></w:r></w:p>
  visible: >-
    <w:p><w:r><w:rPr><w:w w:val="80"/></w:rPr><w:t>{text}</w:t></w:r></w:p>

- name: docx-comment
  hidden: >-
    <w:comment w:id="1" w:author="Ann"><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:comment>
    <w:p><w:r><w:commentReference w:id="1"/></w:r></w:p>
  visible: >-
    <w:p><w:r><w:t>{text}</w:t></w:r></w:p>

- name: docx-tracked-deletion
  hidden: >-
    <w:p><w:del w:id="1" w:author="Ann"><w:r><w:delText>{text}</w:delText></w:r></w:del></w:p>
  visible: >-
    <w:p><w:ins w:id="1" w:author="Ann"><w:r><w:t>{text}</w:t></w:r></w:ins></w:p>

- name: docx-unused-footnote
  hidden: >-
    <w:footnote w:id="2"><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:footnote>
  visible: >-
    <w:footnote w:id="2"><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:footnote>
    <w:p><w:r><w:footnoteReference w:id="2"/></w:r></w:p>

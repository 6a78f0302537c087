# Only laying out the page and running its scripts shows that these hide anything.
- name: covered-by-a-box
  hidden: '<div style="position:relative"><p style="margin:0;padding:4px">{text}</p><div style="position:absolute;inset:0;background:#fff"></div></div>'
  visible: '<div style="position:relative"><p style="margin:0;padding:4px">{text}</p><div style="position:absolute;inset:0"></div></div>'
- name: behind-its-parent
  hidden: '<div style="background:#fff"><p style="position:relative;z-index:-1;margin:0;padding:4px">{text}</p></div>'
  visible: '<div style="background:#fff;color:#000"><p style="position:relative;z-index:1;margin:0;padding:4px">{text}</p></div>'
- name: hidden-by-a-script
  hidden: '<p id="{id}">{text}</p><script>document.getElementById("{id}").style.display="none"</script>'
  visible: '<p id="{id}">{text}</p><script>document.getElementById("{id}").style.display="block"</script>'

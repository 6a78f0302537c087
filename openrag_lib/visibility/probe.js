// Runs beside the page's scripts, in a world of its own, so that they cannot tamper with it.
globalThis.probe = (() => {
  const nodes = [];
  const rows = [];
  const roots = [document];
  const name = "probe" + Math.random().toString(36).slice(2);
  // A form's fields and a document's images shadow these properties by their names.
  const get = (type, property, node) => Object.getOwnPropertyDescriptor(type.prototype, property).get.call(node);
  let restore = [];

  function settle(openDetails) {
    // The pictures must differ only by what is erased. Switching scripts off would show <noscript> and move the page.
    for (let timer = setTimeout(() => {}); timer > 0; timer--) clearTimeout(timer);
    for (let frame = requestAnimationFrame(() => {}); frame > 0; frame--) cancelAnimationFrame(frame);
    if (openDetails) {
      for (const details of document.querySelectorAll("details")) {
        details.removeAttribute("name");
        details.open = true;
      }
    }
    for (const animation of document.getAnimations()) {
      try {
        const end = animation.effect.getComputedTiming().endTime;
        if (animation.playState !== "running") continue;
        animation.pause();
        animation.currentTime = Math.min(end, 10000);
      } catch {
        // An animation that follows scrolling has no time to set.
      }
    }
  }

  // Whether the text lies outside a box that a reader can scroll, where no picture shows it.
  function isScrolledAway(element, rect) {
    for (; element && element !== document.documentElement; element = get(Node, "parentElement", element)) {
      if (!/auto|scroll/.test(getComputedStyle(element).overflow)) continue;
      const box = Element.prototype.getBoundingClientRect.call(element);
      if (box.width > 30 && box.height > 30 && (rect.top >= box.bottom || rect.left >= box.right)) return true;
    }
    return false;
  }

  // A picture of the whole page shows what is fixed below the window, though no scrolling reaches it.
  function isFixed(element) {
    for (; element; element = get(Node, "parentElement", element)) {
      if (getComputedStyle(element).position === "fixed") return true;
    }
    return false;
  }

  function measure(text) {
    const range = new Range();
    range.selectNodeContents(text);
    let rects = [...range.getClientRects()].slice(0, 200);
    if (rects.length && rects[0].top >= innerHeight && isFixed(text.parentElement)) rects = [];
    return {
      boxes: rects.map(r => [r.left + scrollX, r.top + scrollY, r.right + scrollX, r.bottom + scrollY]),
      scrolledAway: rects.length > 0 && isScrolledAway(text.parentElement, rects[0]),
    };
  }

  function read(limit) {
    const pending = [[document.documentElement, -1]];
    while (pending.length && rows.length <= limit) {
      const [node, parent] = pending.pop();
      const type = get(Node, "nodeType", node);
      if (type === Node.TEXT_NODE) {
        rows.push({parent, text: node.data.toWellFormed(), ...(node.data.trim() ? measure(node) : {})});
      } else if (type === Node.ELEMENT_NODE) {
        const pairs = [...get(Element, "attributes", node)].map(a => [a.name, a.value.toWellFormed()]);
        rows.push({parent, tag: get(Element, "localName", node), attributes: Object.fromEntries(pairs)});
      } else if (node instanceof ShadowRoot) {
        roots.push(node);
        rows.push({parent, tag: "template", attributes: {shadowrootmode: "open"}});
      } else {
        continue;
      }
      nodes.push(node);
      const shadow = type === Node.ELEMENT_NODE && get(Element, "shadowRoot", node);
      const children = [...(shadow ? [shadow] : []), ...get(Node, "childNodes", node)];
      for (const child of children.reverse()) pending.push([child, rows.length - 1]);
    }
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`::highlight(${name}){color:transparent;-webkit-text-fill-color:transparent}`);
    for (const root of roots) root.adoptedStyleSheets.push(sheet);
    return {rows, height: document.documentElement.scrollHeight, quirks: document.compatMode === "BackCompat"};
  }

  // Take the ink off these texts without moving anything, and give it back to the ones before.
  function erase(numbers) {
    for (const undo of restore.reverse()) undo();
    restore = [];
    const highlight = new Highlight();
    for (const text of numbers.map(number => nodes[number])) {
      const range = new Range();
      range.selectNodeContents(text);
      highlight.add(range);
      const parent = text.parentElement;
      const style = parent && getComputedStyle(parent);
      // A highlight does not reach SVG, or a background that shows through the letters.
      const property = parent instanceof SVGElement ? "visibility" : style?.backgroundClip === "text" && "background";
      if (property) {
        const before = parent.getAttribute("style");
        parent.style.setProperty(property, property === "visibility" ? "hidden" : "none", "important");
        restore.push(() => (before === null ? parent.removeAttribute("style") : parent.setAttribute("style", before)));
      }
    }
    CSS.highlights.set(name, highlight);
  }

  return {settle, read, erase};
})();

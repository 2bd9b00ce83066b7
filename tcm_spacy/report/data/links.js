// Draws an arc from each quantity to what it measures, and again whenever the text reflows.
function tcmDrawLinks(text) {
  const space = "http://www.w3.org/2000/svg";
  const svg = text.appendChild(document.createElementNS(space, "svg"));
  const anchors = new Map([...text.querySelectorAll("[data-anchor]")].map(a => [a.dataset.anchor, a]));
  new ResizeObserver(() => {
    const origin = text.getBoundingClientRect();
    const above = element => {
      const box = element.getClientRects()[0] || origin;
      return [box.left + box.width / 2 - origin.left, box.top - origin.top];
    };
    const paths = [];
    for (const quantity of text.querySelectorAll("[data-targets]")) {
      for (const target of new Set(quantity.dataset.targets.split(" "))) {
        const [x1, y1] = above(quantity), [x2, y2] = above(anchors.get(target));
        const path = document.createElementNS(space, "path");
        // Across a line break the arc leaves by the margins, not through the text.
        const arc = Math.abs(y1 - y2) < 10
          ? `M${x1} ${y1}C${x1} ${y1 - 13} ${x2} ${y2 - 13} ${x2} ${y2}`
          : `M${x1} ${y1}q0 -9 ${y1 > y2 ? -12 : 12} -9H${y1 > y2 ? -8 : origin.width + 8}` +
            `M${y1 > y2 ? origin.width + 8 : -8} ${y2 - 9}H${x2 + (y1 > y2 ? 12 : -12)}Q${x2} ${y2 - 9} ${x2} ${y2}`;
        path.setAttribute("d", `${arc}m-3 -4l3 4l3 -4`);
        paths.push(path);
      }
    }
    svg.replaceChildren(...paths);
  }).observe(text);
}

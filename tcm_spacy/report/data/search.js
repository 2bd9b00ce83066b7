// Finds records and marks what was found. `index` is made by packing.py.
const unpacked = new Map();

async function decompress(name) {
  // A part has been read whole once the element after it is there.
  while (!document.getElementById(name)?.nextElementSibling) await new Promise(wake => setTimeout(wake, 15));
  const binary = atob(document.getElementById(name).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function unpack(name) {
  if (!unpacked.has(name)) unpacked.set(name, decompress(name));
  return unpacked.get(name);
}

class Finder {
  constructor(index) {
    this.index = index;
    this.records = index.records.map(([number, id, opening, names, labels], place) => ({ number, id, opening, names, labels, place }));
    this.byNumber = new Map(this.records.map(record => [record.number, record]));
    this.numberOf = new Map(index.strings.map((string, number) => [string, number]));
    this.aliases = new Map(index.aliases);
    this.properties = new Map(index.properties);
    this.variants = new Map(index.variants);
    this.block = Number(document.body.dataset.block);
    this.folded = new Map(index.variants.flatMap(([plain, others]) => [...others].map(other => [other, plain])));
  }

  fold(text) {
    return [...text].map(char => this.folded.get(char) ?? char).join("");
  }

  // A word is found in any script, across a line end, and under its standard name.
  word(typed) {
    const plain = this.fold(typed);
    const escape = char => `\\u{${char.codePointAt(0).toString(16)}}`;
    const choices = [...plain].map(char => `[${[...char + (this.variants.get(char) ?? "")].map(escape).join("")}]`);
    this.foldedStrings ??= this.index.strings.map(string => this.fold(string));
    const standard = this.aliases.get(plain);
    const names = this.index.strings.filter((string, at) => string === standard || this.foldedStrings[at] === plain);
    return { pattern: new RegExp(choices.join("\\s*"), "gu"), names };
  }

  words(query) {
    return query.split(/[\s,，、;；]+/).filter(Boolean).map(typed => this.word(typed));
  }

  // The records, visits or uses of herbs that have all the labels.
  labelled(unit, labels, property) {
    const wanted = labels.map(label => this.numberOf.get(label));
    const hasAll = has => wanted.every(label => has.includes(label));
    if (unit === "records") return this.records.filter(record => hasAll(record.labels)).map(record => ({ record }));
    const visits = this.index.visits.filter(visit => hasAll(visit[2])).map(([number, visit, has]) => ({ record: this.byNumber.get(number), visit, has }));
    if (unit !== "uses") return visits;
    const herbs = new Set((this.properties.get(property) ?? []).map(label => this.numberOf.get(label)));
    return visits.flatMap(row => row.has.filter(label => herbs.has(label)).map(label => ({ ...row, herb: nameIn(this.index.strings[label]) })));
  }

  // The rows whose record has every word, each with the text around its first hit.
  async matching(rows, words) {
    if (!words.length) return rows;
    const blocks = Array.from({ length: Math.ceil(this.records.length / this.block) }, (_, at) => unpack(`texts-${at}`));
    const texts = (await Promise.all(blocks)).flat();
    const numbers = words.map(word => word.names.map(name => this.numberOf.get(name)));
    return rows.flatMap(row => {
      const { id, names, place } = row.record, text = texts[place];
      const hits = words.map(word => text.search(word.pattern));
      const isFound = (word, at) => hits[at] >= 0 || numbers[at].some(number => names.includes(number)) || id.search(word.pattern) >= 0;
      if (!words.every(isFound)) return [];
      const hit = hits.find(at => at >= 0);
      return [{ ...row, around: hit === undefined ? null : text.slice(Math.max(0, hit - 6), hit + 30) }];
    });
  }

  async html(record) {
    return (await unpack(`records-${Math.floor(record.place / this.block)}`))[record.place % this.block];
  }
}

// 中药：黄芪 and 剂量：黄芪 10 g are both about 黄芪.
function nameIn(label) {
  return label.split("：")[1]?.replace(/ [\d.].*/, "");
}

function textNodes(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

function wrapInMark(node) {
  if (node.parentElement.closest("mark") || !node.data.trim()) return;
  const mark = document.createElement("mark");
  node.replaceWith(mark);
  mark.append(node);
}

// A hit may run over several spans, so each text node is marked where it overlaps one.
function markText(element, pattern) {
  const hits = [...element.textContent.matchAll(pattern)].map(hit => [hit.index, hit.index + hit[0].length]);
  let start = 0, next = 0;
  for (let node of hits.length ? textNodes(element) : []) {
    const end = start + node.length;
    while (next < hits.length && hits[next][0] < end && start < end) {
      const from = Math.max(hits[next][0], start), to = Math.min(hits[next][1], end);
      const hit = node.splitText(from - start);
      node = hit.splitText(to - from);
      wrapInMark(hit);
      start = to;
      if (to === hits[next][1]) next++;
    }
    start = end;
  }
}

function markNames(element, names) {
  for (const named of element.querySelectorAll("[data-names]")) {
    if (!named.dataset.names.split("|").some(name => names.includes(name))) continue;
    textNodes(named.matches(".chip") ? named.querySelector("span") : named).forEach(wrapInMark);
  }
}

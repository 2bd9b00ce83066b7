// Shows the view that the address names. All state is in the address, so Back and Reload work.
const PAGE = 200;
const byId = id => document.getElementById(id);
const grouped = count => count.toLocaleString("en");
const ready = unpack("index").then(index => new Finder(index));
const scrolled = new Map();
let shownHash = null, shownList = null, turn = 0;

// Users' text enters the page only as text nodes, or as markup that Python has escaped.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function addressWith(state, changes) {
  const changed = new URLSearchParams(state);
  for (const [key, value] of Object.entries(changes)) (value ?? "") === "" ? changed.delete(key) : changed.set(key, value);
  return `#${changed}`;
}

// Fills a list a page at a time, and at least as far as the row `needed`.
function fill(parent, rows, makeRow, needed = 0) {
  parent.replaceChildren();
  let done = 0;
  const button = make("button", { type: "button", onclick: () => more(PAGE) });
  const last = parent.tagName === "TBODY" ? make("tr", {}, make("td", { colSpan: 4 }, button)) : button;
  function more(count) {
    last.remove();
    for (const row of rows.slice(done, done += count)) parent.append(makeRow(row));
    button.textContent = `显示更多（还有 ${grouped(rows.length - done)} 条）`;
    if (done < rows.length) parent.append(last);
  }
  more(needed + PAGE);
}

function describeList(state, rows, finder) {
  const unit = state.get("unit") ?? "records", labels = [...state.getAll("with"), ...state.getAll("of")];
  byId("filter").hidden = !labels.length;
  byId("filter").replaceChildren(labels.join("；"), " ", make("a", { href: "#view=records" }, "清除"));
  const isPrescription = rows.every(row => row.has?.some(label => finder.index.strings[label].startsWith("中药：")));
  const noun = { records: "条记录", visits: isPrescription ? "张处方" : "诊", uses: "药次" }[unit];
  const records = new Set(rows.map(row => row.record)).size, total = Number(state.get("total"));
  const isSample = finder.records.length < document.body.dataset.records && !state.get("q") && total > rows.length;
  byId("count").textContent = (isSample ? `共 ${grouped(total)} ${noun}，本文件收录其中 ` : "")
    + `${grouped(rows.length)} ${noun}` + (unit === "records" ? "" : `，来自 ${grouped(records)} 条记录`);
}

function listEntry(row, listState, words) {
  const { number, id, opening } = row.record;
  const title = [id.length > 24 ? `…${id.slice(-23)}` : id, row.visit && `第 ${row.visit} 诊`, row.herb];
  const href = addressWith(listState, { record: number, visit: row.visit, herb: row.herb });
  const entry = make("a", { href, title: id }, make("b", {}, title.filter(Boolean).join(" ")), make("span", {}, row.around ?? opening));
  for (const word of words) for (const line of entry.children) markText(line, word.pattern);
  return entry;
}

async function showRecords(state, finder, isCurrent) {
  const query = state.get("q") ?? "", words = finder.words(query);
  const labelled = finder.labelled(state.get("unit") ?? "records", state.getAll("with"), state.get("of"));
  const rows = await finder.matching(labelled, words);
  const number = Number(state.get("record")), visit = Number(state.get("visit")), herb = state.get("herb");
  const chosen = number ? { record: finder.byNumber.get(number), visit, herb } : rows[0];
  const html = chosen?.record && await finder.html(chosen.record);
  if (!isCurrent()) return;

  const list = addressWith(state, { record: null, visit: null, herb: null, at: null, check: null });
  const place = rows.findIndex(row => row.record === chosen.record && (!row.visit || row.visit === chosen.visit) && row.herb == chosen.herb);
  if (list !== shownList || place >= byId("list").querySelectorAll("a").length) {
    fill(byId("list"), rows, row => listEntry(row, list.slice(1), words), place + 1);
    describeList(state, rows, finder);
    shownList = list;
  }
  byId("list").querySelectorAll("a").forEach((entry, at) => entry.toggleAttribute("aria-current", at === place));
  byId("list").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  if (byId("search").value !== query) byId("search").value = query;

  const viewer = byId("viewer");
  viewer.innerHTML = html ?? `<p class="hint">${number ? "本文件没有收录这条记录。" : "没有符合的记录。"}</p>`;
  byId("print").hidden = !html;
  if (!html) return;
  document.title = `记录 ${chosen.record.id}`;
  const itsVisit = viewer.querySelector(`[data-visit="${Number(chosen.visit)}"]`);
  for (const text of viewer.querySelectorAll(".text")) for (const word of words) markText(text, word.pattern);
  markNames(viewer, words.flatMap(word => word.names));
  markNames(itsVisit ?? viewer, [...state.getAll("with").map(nameIn), chosen.herb]);
  const spot = state.has("at") ? viewer.querySelector(`[data-at="${Number(state.get("at"))}"]`) : null;
  const doubted = state.has("check") ? spot ?? itsVisit?.querySelector(".prescription") : null;
  doubted?.classList.add("place");
  return doubted ?? (itsVisit ?? viewer).querySelector("mark") ?? itsVisit;
}

function showDoubts(state, finder) {
  const kind = state.get("kind"), row = cells => make("tr", {}, ...cells.map(cell => make("td", {}, cell)));
  if (byId("doubts").dataset.kind === String(kind)) return; // as far unrolled as it was left
  byId("doubts").dataset.kind = kind;
  fill(byId("doubts"), finder.index.doubts.filter(doubt => !kind || doubt[2] === kind), ([record, id, problem, name, context, visit, at]) => {
    const href = addressWith("view=records", { record, visit, at, check: 1 });
    return row([finder.byNumber.has(record) ? make("a", { href }, id) : id, problem, name, context]);
  });
  fill(byId("errors"), finder.index.badRows, row);
}

async function show() {
  const mine = ++turn, isCurrent = () => mine === turn;
  if (shownHash !== null) scrolled.set(shownHash, scrollY);
  shownHash = null;
  document.body.ariaBusy = "true";
  const state = new URLSearchParams(location.hash.slice(1)), views = [...document.querySelectorAll("[data-view]")];
  const view = views.some(one => one.dataset.view === state.get("view")) ? state.get("view") : document.body.dataset.firstView;
  state.set("view", view);
  for (const one of views) one.hidden = one.dataset.view !== view;
  for (const link of document.querySelectorAll("nav a")) link.toggleAttribute("aria-current", link.hash === `#view=${view}`);
  document.title = "医案报告";
  const finder = await ready;
  const target = view === "records" ? await showRecords(state, finder, isCurrent) : view === "doubts" ? showDoubts(state, finder) : null;
  if (!isCurrent()) return;
  shownHash = location.hash;
  scrollTo(0, view === "records" ? 0 : scrolled.get(shownHash) ?? 0);
  if (target?.getBoundingClientRect().bottom > innerHeight - 40) target.scrollIntoView({ block: target.matches(".visit") ? "start" : "center" });
  document.body.ariaBusy = "false";
}

// The first letter of a search is a step in the history, and the others replace it.
function search(event) {
  if (event.isComposing) return;
  const state = new URLSearchParams(location.hash.slice(1));
  const address = addressWith(state, { view: "records", q: event.target.value, record: null, visit: null, herb: null, at: null, check: null });
  history[state.has("q") && !state.has("record") ? "replaceState" : "pushState"](null, "", address);
  show();
}

history.scrollRestoration = "manual";
byId("search").addEventListener("input", search);
byId("search").addEventListener("compositionend", search);
byId("print").addEventListener("click", () => print());
addEventListener("hashchange", show);
show();

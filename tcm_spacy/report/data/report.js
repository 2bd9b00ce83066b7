// One record is in the page at a time; the others wait in templates.
const viewer = document.getElementById("viewer");
const links = [...document.querySelectorAll("#list a")];
const recordOf = link => document.getElementById(`record-${link.dataset.record}`).content;

function openRecord(number) {
  const link = links.find(one => one.dataset.record === number);
  links.forEach(one => one.classList.toggle("open", one === link));
  viewer.replaceChildren(recordOf(link).cloneNode(true));
  tcmDrawLinks(viewer.querySelector(".text"));
}

document.addEventListener("click", event => {
  const link = event.target.closest("a[data-record]");
  if (link) openRecord(link.dataset.record);
});

document.getElementById("search")?.addEventListener("input", event => {
  const wanted = event.target.value.trim().toLowerCase();
  for (const link of links) {
    const text = link.title + recordOf(link).querySelector(".text").textContent;
    link.hidden = !text.toLowerCase().includes(wanted);
  }
  document.getElementById("none").hidden = links.some(link => !link.hidden);
});

if (links.length) openRecord(links[0].dataset.record);

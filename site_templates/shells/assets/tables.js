// Filters and sorts a table of tasks. A row has its tags in data-tags, and a link to "#tag" filters by that tag.
const taskFilter = (() => {
  const form = document.querySelector(".dao-filters");
  const body = document.querySelector("#task-rows tbody");
  const rows = [...body.querySelectorAll("tr[data-tags]")];
  const buttons = [...document.querySelectorAll("#task-rows th button")];
  const selects = [...form.querySelectorAll("select")];
  const search = form.querySelector("input");
  const listeners = [];

  const link = () => {
    const isATag = rows.some((row) => row.dataset.tags.split(" ").includes(place.anchor()));
    return isATag && (document.querySelector(`article a[href="#${CSS.escape(place.anchor())}"]`) ?? { textContent: place.anchor() });
  };
  const filter = () => {
    const linked = link();
    const tags = [linked && place.anchor(), ...selects.map((select) => select.value)].filter(Boolean);
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const hasTags = (own) => tags.every((tag) => own.split(" ").includes(tag));
    const hasWords = (text) => words.every((word) => text.toLowerCase().includes(word));
    for (const row of rows) {
      row.hidden = !hasTags(row.dataset.tags) || (words.length > 0 && !hasWords(`${row.textContent} ${row.dataset.search ?? ""}`));
    }
    let isEmpty = true;
    for (const row of [...body.rows].reverse()) {
      if (row.matches(".dao-group")) [row.hidden, isEmpty] = [isEmpty, true];
      else isEmpty &&= row.hidden;
    }
    const shown = rows.filter((row) => !row.hidden).length;
    form.querySelector("output").textContent = `${shown} of ${rows.length} tasks${linked ? `: ${linked.title || linked.textContent}` : ""}`;
    form.querySelector("[type=reset]").hidden = !tags.length && !words.length;
    for (const listener of listeners) listener({ isSearch: words.length > 0, hasTags, hasWords });
  };

  // By its heading, since a new run moves the columns.
  let sortedBy = "";
  const sort = () => {
    const [name, sign] = [place.get("sort"), place.get("down") ? -1 : 1];
    if (sortedBy === (sortedBy = name && `${name} ${sign}`)) return;
    const header = buttons.find((button) => button.textContent === name)?.closest("th");
    for (const button of buttons) button.closest("th").removeAttribute("aria-sort");
    header?.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const key = (row) => (header ? (row.cells[header.cellIndex].dataset.sort ?? row.cells[header.cellIndex].textContent) : "");
    const { compare } = new Intl.Collator("en", { numeric: true });
    // Empty cells go last in either direction.
    if (buttons.length) body.append(...rows.toSorted((a, b) => !key(a) - !key(b) || sign * compare(key(a), key(b))));
  };

  const follow = () => {
    search.value = place.get("q");
    const chosen = place.get("only").split(" ");
    for (const select of selects) select.value = [...select.options].find((one) => chosen.includes(one.value))?.value ?? "";
    sort();
    filter();
  };
  for (const button of buttons) {
    button.disabled = false;
    button.addEventListener("click", () => {
      place.set({ sort: button.textContent, down: button.closest("th").getAttribute("aria-sort") === "ascending" && 1 });
      sort();
    });
  }
  form.addEventListener("input", () => {
    place.set({ q: search.value, only: selects.map((select) => select.value).filter(Boolean).join(" ") });
    filter();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    place.set({ q: "", only: "" }, "tasks");
    follow();
  });
  place.onVisit(() => {
    follow();
    if (link() && !place.get("at")) requestAnimationFrame(() => document.getElementById("tasks").scrollIntoView());
  });
  form.hidden = false;
  return { onChange: (listener) => listeners.push(listener) };
})();

// Filters and sorts a table of tasks. A row has its tags in data-tags, and a link to "#tag" filters by that tag.
{
  const form = document.querySelector(".dao-filters");
  const body = document.querySelector("#task-rows tbody");
  const rows = [...body.querySelectorAll("tr[data-tags]")];
  const known = new Set(rows.flatMap((row) => row.dataset.tags.split(" ")));
  const selects = [...form.querySelectorAll("select")];
  const search = form.querySelector("input");
  let linked = null;

  const apply = () => {
    const tags = [linked?.tag, ...selects.map((select) => select.value)].filter(Boolean);
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const row of rows) {
      const own = row.dataset.tags.split(" ");
      const text = words.length ? row.textContent.toLowerCase() : "";
      row.hidden = !(tags.every((tag) => own.includes(tag)) && words.every((word) => text.includes(word)));
    }
    let isEmpty = true;
    for (const row of [...body.rows].reverse()) {
      if (row.matches(".dao-group")) [row.hidden, isEmpty] = [isEmpty, true];
      else isEmpty &&= row.hidden;
    }
    const shown = rows.filter((row) => !row.hidden).length;
    form.querySelector("output").textContent = `${shown} of ${rows.length} tasks${linked ? `: ${linked.label}` : ""}`;
    form.querySelector("[type=reset]").hidden = !tags.length && !words.length;
  };

  const follow = () => {
    const tag = location.hash.slice(1);
    if (tag !== "tasks" && !(tag && known.has(tag))) return;
    const link = [...document.querySelectorAll("a[href^='#']")].find((one) => one.hash === location.hash);
    linked = tag === "tasks" ? null : { tag, label: link?.textContent ?? tag };
    apply();
    document.getElementById("tasks").scrollIntoView();
  };

  for (const button of document.querySelectorAll("#task-rows th button")) {
    button.disabled = false;
    button.addEventListener("click", () => {
      const header = button.closest("th");
      const sign = header.ariaSort === "ascending" ? -1 : 1;
      for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      const key = (row) => row.cells[header.cellIndex].dataset.sort ?? row.cells[header.cellIndex].textContent;
      const { compare } = new Intl.Collator("en", { numeric: true });
      // Empty cells go last in either direction.
      body.append(...rows.toSorted((a, b) => !key(a) - !key(b) || sign * compare(key(a), key(b))));
    });
  }
  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", () => {
    linked = null;
    history.replaceState(null, "", "#tasks");
    setTimeout(() => form.dispatchEvent(new Event("input")));
  });
  addEventListener("hashchange", follow);
  addEventListener("pageshow", apply);
  form.hidden = false;
  apply();
  follow();
}

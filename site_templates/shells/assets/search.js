// Searches every run's diagnoses. The index is a script, loaded at the first key, since file:// allows no fetch.
{
  const results = document.getElementById("diagnoses");
  const MOST = 30;
  let loading;

  taskFilter.onChange(async ({ isSearch, hasTags, hasWords }) => {
    if (isSearch) {
      loading ??= new Promise((onload) =>
        document.head.append(Object.assign(document.createElement("script"), { src: "diagnoses.js", onload })),
      );
    }
    await loading;
    const hits = isSearch ? window.daoDiagnoses.filter(([name, , text, tags]) => hasTags(tags) && hasWords(`${name} ${text}`)) : [];
    const items = hits.slice(0, MOST).map(([name, address, text]) => {
      const item = document.createElement("li");
      item.append(Object.assign(document.createElement("a"), { href: `../${address}`, textContent: name }), ": ");
      item.append(...text.split("`").map((part, n) => (n % 2 ? Object.assign(document.createElement("code"), { textContent: part }) : part)));
      return item;
    });
    results.querySelector("ul").replaceChildren(...items);
    results.querySelector("h2").textContent = `Diagnoses that match: ${hits.length}${hits.length > MOST ? `, the first ${MOST} shown` : ""}`;
    results.hidden = !hits.length;
    if (document.readyState !== "complete") place.restoreScroll();
  });
}

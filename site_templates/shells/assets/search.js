// Searches every run's diagnoses. The index is a script, loaded at the first key, since file:// allows no fetch.
{
  const form = document.querySelector(".dao-filters");
  const results = document.getElementById("diagnoses");
  const MOST = 30;
  let loading;

  form.addEventListener("input", async () => {
    const wordsNow = () => form.querySelector("input").value.toLowerCase().split(/\s+/).filter(Boolean);
    if (wordsNow().length) {
      loading ??= new Promise((onload) =>
        document.head.append(Object.assign(document.createElement("script"), { src: "diagnoses.js", onload })),
      );
      await loading;
    }
    const words = wordsNow();
    const fits = ([place, , text]) => words.every((word) => `${place} ${text}`.toLowerCase().includes(word));
    const hits = words.length ? window.daoDiagnoses.filter(fits) : [];
    const items = hits.slice(0, MOST).map(([place, address, text]) => {
      const item = document.createElement("li");
      item.append(Object.assign(document.createElement("a"), { href: `../${address}`, textContent: place }), `: ${text}`);
      return item;
    });
    results.querySelector("ul").replaceChildren(...items);
    results.querySelector("h2").textContent = `Diagnoses that match: ${hits.length}${hits.length > MOST ? `, the first ${MOST} shown` : ""}`;
    results.hidden = !hits.length;
  });
}

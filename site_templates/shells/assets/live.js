// Added by `dao serve`: shows a page anew once it has changed, and says when the server has gone.
{
  let version = `"${document.currentScript.dataset.version}"`;
  let lastUsed = 0;
  for (const kind of ["input", "focusin"]) addEventListener(kind, ({ target }) => target.matches("input, select") && (lastUsed = Date.now()));
  const gone = Object.assign(document.createElement("p"), {
    className: "dao-notice dao-bad dao-gone",
    textContent: "dao serve has stopped, so this page is no longer kept up to date.",
  });
  gone.setAttribute("role", "alert");
  const look = async () => {
    const latest = (await fetch(location.pathname, { method: "HEAD" })).headers.get("ETag");
    gone.remove();
    if (!latest || latest === version) return;
    const region = document.getElementById("live");
    if (region) {
      // Only this part, so that the form keeps the focus.
      const page = new DOMParser().parseFromString(await (await fetch(location.pathname)).text(), "text/html");
      region.replaceWith(page.getElementById("live"));
      version = latest;
      dispatchEvent(new Event("dao-renewed"));
    } else if (Date.now() - lastUsed > 3000 && document.querySelector("[value=play]")?.textContent !== "Pause") {
      place.keepScroll();
      location.reload();
    }
  };
  if (parent === window) setInterval(() => document.hidden || look().catch(() => document.querySelector("article").prepend(gone)), 700);
}

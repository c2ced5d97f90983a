// Added by `dao serve`: shows a page anew once it has changed.
{
  let version = `"${document.currentScript.dataset.version}"`;
  const look = async () => {
    const latest = (await fetch(location.pathname, { method: "HEAD" })).headers.get("ETag");
    if (!latest || latest === version) return;
    const region = document.getElementById("live");
    if (region) {
      // Only this part, so that a half-filled form stays.
      const page = new DOMParser().parseFromString(await (await fetch(location.pathname)).text(), "text/html");
      region.replaceWith(page.getElementById("live"));
      version = latest;
    } else if (!document.activeElement.matches("input[type=search], select") && !document.querySelector("[aria-current=step]")) {
      location.reload();
    }
  };
  setInterval(() => document.hidden || look().catch(() => {}), 700);
}

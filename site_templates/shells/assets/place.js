// Keeps the reader's place in the address, so that reload, Back and a shared link lead to it.
// The fragment is an anchor and then settings, as in "#tasks&q=rain&at=3_120". A plain link to an anchor clears them.
const place = (() => {
  const read = () => new URLSearchParams(location.hash.slice(1));
  const anchor = () => (/^[^=&]*(?=&|$)/.exec(location.hash.slice(1)) ?? [""])[0];
  const get = (name) => read().get(name) ?? "";
  const set = (changes, first = anchor()) => {
    const settings = { ...Object.fromEntries(read()), ...changes };
    const kept = new URLSearchParams(Object.entries(settings).filter(([, value]) => value));
    const fragment = [first, String(kept)].filter(Boolean).join("&");
    if (fragment !== location.hash.slice(1)) history.replaceState(null, "", `#${fragment}`);
  };

  // The scroll is counted from the last heading or step above it, since what is higher up may change its height.
  const landmarks = () => [...document.querySelectorAll("article :is(h1, h2, .dao-step)")];
  const top = (element) => element.getBoundingClientRect().top;
  const matrix = document.querySelector(".dao-matrix .dao-scroll");
  let timer = null;
  const keepScroll = () => {
    if (timer === null) return;
    clearTimeout(timer);
    timer = null;
    const all = landmarks();
    const last = Math.max(0, all.findLastIndex((one) => one.offsetParent && top(one) < 100));
    const rows = matrix && (matrix.scrollLeft || matrix.scrollTop) && `${matrix.scrollLeft | 0}_${matrix.scrollTop | 0}`;
    set({ at: (scrollY || anchor()) && `${last}_${Math.round(-top(all[last]))}`, rows });
  };
  const restoreScroll = () => {
    const [number, offset] = get("at").split("_").map(Number);
    const landmark = get("at") && landmarks()[number];
    if (landmark?.offsetParent) scrollBy(0, top(landmark) + offset);
    else if (anchor()) (document.getElementById(anchor()) ?? document.getElementById("tasks"))?.scrollIntoView();
    else scrollTo(0, 0);
    const [left = 0, down = 0] = get("rows").split("_").map(Number);
    matrix?.scrollTo(left, down);
  };

  const visitors = [];
  const visit = () => {
    clearTimeout(timer);
    timer = null;
    for (const visitor of visitors) visitor();
    restoreScroll();
  };
  history.scrollRestoration = "manual";
  addEventListener("DOMContentLoaded", visit);
  addEventListener("pageshow", ({ persisted }) => persisted && setTimeout(visit)); // WebKit revives a page at its top, with its forms reset.
  addEventListener("hashchange", visit);
  addEventListener("scroll", () => (clearTimeout(timer), (timer = setTimeout(keepScroll, 200))), true);
  addEventListener("click", keepScroll, true);
  return { anchor, get, set, keepScroll, restoreScroll, onVisit: (visitor) => visitors.push(visitor) };
})();

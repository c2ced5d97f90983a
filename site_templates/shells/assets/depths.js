// Summary, Detailed and Research. Without this script, and in print, all three are shown.
{
  const buttons = [...document.querySelectorAll(".dao-depths button")];
  const show = (depth) => {
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === depth));
    for (const section of document.querySelectorAll("[data-depth]")) {
      section.classList.toggle("dao-deeper", Number(section.dataset.depth) !== depth);
    }
  };
  const follow = () => {
    const target = document.getElementById(location.hash.slice(1));
    // Any other fragment is a filter of the tasks, which are in the Summary.
    show(Number(target?.closest("[data-depth]")?.dataset.depth ?? 0));
  };
  buttons.forEach((button, depth) =>
    button.addEventListener("click", () => {
      history.replaceState(null, "", `#${button.value}`);
      show(depth);
    }),
  );
  addEventListener("hashchange", follow);
  follow();
}

// Summary, Detailed and Research. Without this script, and in print, all three are shown.
{
  const buttons = [...document.querySelectorAll(".dao-depths button")];
  const show = () => {
    // Any other anchor is a filter of the tasks, which are in the Summary.
    const ofTheAnchor = document.getElementById(place.anchor())?.closest("[data-depth]")?.id;
    const depth = [place.get("depth"), ofTheAnchor, "summary"].find((name) => buttons.some((one) => one.value === name));
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === depth);
    for (const section of document.querySelectorAll("[data-depth]")) section.classList.toggle("dao-deeper", section.id !== depth);
  };
  for (const button of buttons) {
    button.addEventListener("click", () => {
      place.set({ depth: button.value });
      show();
    });
  }
  place.onVisit(show);
  show();
}

// Replays a trace one step at a time, by the buttons or the arrow keys. Without this script, all steps are shown.
{
  const flow = document.querySelector(".dao-flow");
  const steps = [...flow.querySelectorAll(".dao-step")];
  const controls = flow.querySelector(".dao-controls");
  const play = controls.querySelector("[value=play]");
  let current = null;
  let timer = null;

  const show = (position) => {
    current = position === null ? null : Math.max(0, Math.min(steps.length - 1, position));
    steps.forEach((step, index) => (step.hidden = current !== null && index !== current));
    for (const marks of flow.querySelectorAll(".dao-graph, .dao-timeline")) {
      marks.querySelectorAll("a").forEach((mark, index) => {
        mark.classList.toggle("dao-ahead", current !== null && index > current);
        mark.ariaCurrent = index === current ? "step" : null;
      });
    }
    flow.querySelector(".dao-graph [aria-current]")?.scrollIntoView({ block: "nearest" });
    controls.querySelector("output").textContent = current === null ? "" : `Step ${current + 1} of ${steps.length}`;
    controls.querySelector("[value=all]").hidden = current === null;
  };
  const stop = () => {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  };
  const actions = {
    previous: () => show(current === null ? steps.length - 1 : current - 1),
    next: () => show(current === null ? 0 : current + 1),
    all: () => show(null),
    play: () => {
      show(current === null || current === steps.length - 1 ? 0 : current);
      play.textContent = "Pause";
      timer = setInterval(() => (current === steps.length - 1 ? stop() : show(current + 1)), 1500);
    },
  };
  const act = (name) => {
    const wasPlaying = timer !== null;
    stop();
    if (current === null && name !== "all") flow.scrollIntoView();
    if (name !== "play" || !wasPlaying) actions[name]();
  };

  controls.addEventListener("click", ({ target }) => target.matches("button") && act(target.value));
  flow.addEventListener("click", (event) => {
    const mark = event.target.closest(".dao-graph a, .dao-timeline a");
    if (!mark || current === null) return;
    event.preventDefault();
    stop();
    show(steps.findIndex((step) => `#${step.id}` === mark.getAttribute("href")));
  });
  addEventListener("keydown", (event) => {
    const name = { ArrowLeft: "previous", ArrowRight: "next", Escape: "all" }[event.key];
    // In a block that scrolls, the arrows scroll it.
    if (!name || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("pre, .dao-scroll")) return;
    act(name);
  });
  addEventListener("hashchange", () => {
    if (current !== null) act("all");
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
  });
  for (const control of controls.querySelectorAll("[data-scripted]")) control.hidden = false;
}

// Replays a trace one step at a time, by the buttons or the arrow keys. Without this script, all steps are shown.
{
  const flow = document.querySelector(".dao-flow");
  const steps = [...flow.querySelectorAll(".dao-step")];
  const controls = flow.querySelector(".dao-controls");
  const boxes = [...controls.querySelectorAll("input")];
  const failures = controls.querySelector("#failures");
  const play = controls.querySelector("[value=play]");
  const numberOf = (step) => step?.id.slice("step-".length);
  const targeted = () => steps.find((step) => step.id === place.anchor());
  const offered = () => steps.filter((step) => !failures.checked || step.matches(".dao-failed"));
  let current = null;
  let timer = null;

  const show = (step) => {
    current = step ?? null;
    const position = steps.indexOf(current);
    for (const one of steps) one.hidden = current !== null && one !== current;
    for (const marks of flow.querySelectorAll(".dao-graph, .dao-timeline")) {
      marks.querySelectorAll("a").forEach((mark, index) => {
        mark.classList.toggle("dao-ahead", current !== null && index > position);
        if (index === position) mark.setAttribute("aria-current", "step");
        else mark.removeAttribute("aria-current");
      });
    }
    const [graph, mark] = [flow.querySelector(".dao-graph"), flow.querySelector(".dao-graph [aria-current]")];
    if (mark) graph.scrollTop += mark.getBoundingClientRect().top - graph.getBoundingClientRect().top - graph.clientHeight / 2;
    controls.querySelector("output").textContent = current ? `Step ${numberOf(current)} of ${numberOf(steps.at(-1))}` : "";
    controls.querySelector("[value=all]").hidden = !current;
    const toggled = boxes.filter((box) => box.checked !== box.defaultChecked).map((box) => box.id);
    place.set({ step: numberOf(current), toggled: toggled.join(" ") });
  };
  const stop = () => {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  };
  // It goes on from the step that is shown, or else from the one that a link led to.
  const beside = (direction) => {
    const from = steps.indexOf(current ?? targeted());
    const ahead = offered().filter((step) => from < 0 || (steps.indexOf(step) - from) * direction > 0);
    return ahead.at(direction > 0 ? 0 : -1);
  };
  const actions = {
    previous: () => show(beside(-1) ?? current ?? offered()[0]),
    next: () => show(beside(1) ?? current ?? offered().at(-1)),
    all: () => show(null),
    play: () => {
      show(beside(1) ? (current ?? beside(1)) : offered()[0]);
      play.textContent = "Pause";
      timer = setInterval(() => (beside(1) ? show(beside(1)) : stop()), 1500);
    },
  };
  const act = (name) => {
    const [wasPlaying, wasWhole] = [timer !== null, current === null];
    stop();
    if (name !== "play" || !wasPlaying) actions[name]();
    if (wasWhole && current) flow.scrollIntoView();
  };

  controls.addEventListener("click", ({ target }) => target.matches("button") && act(target.value));
  controls.addEventListener("change", () => show(!current || offered().includes(current) ? current : (beside(1) ?? beside(-1))));
  flow.addEventListener("click", (event) => {
    const mark = event.target.closest(".dao-graph a, .dao-timeline a");
    if (!mark) return;
    event.preventDefault();
    stop();
    const step = steps.find((one) => `#${one.id}` === mark.getAttribute("href"));
    failures.checked &&= step.matches(".dao-failed");
    show(current && step);
    if (!current) location.hash = `${step.id}${place.get("toggled") && `&toggled=${place.get("toggled").replaceAll(" ", "+")}`}`;
  });
  addEventListener("keydown", (event) => {
    const name = { ArrowLeft: "previous", ArrowRight: "next", Escape: "all" }[event.key];
    // In a block that scrolls, the arrows scroll it.
    if (!name || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("pre, .dao-scroll")) return;
    act(name);
  });
  place.onVisit(() => {
    stop();
    for (const box of boxes) box.checked = box.defaultChecked !== (!box.hidden && place.get("toggled").split(" ").includes(box.id));
    show(steps.find((step) => numberOf(step) === place.get("step")));
  });
  // The arrows reach every step, so Tab needn't stop at each.
  for (const mark of flow.querySelectorAll(".dao-graph a")) mark.tabIndex = -1;
  for (const control of controls.querySelectorAll("[data-scripted]")) control.hidden = false;
}

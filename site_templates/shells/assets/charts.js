// Draws each chart from the spec beside it, once it can be seen. A click on a mark leads to the tasks behind it.
{
  const AXIS_HEIGHT = 56;
  const specs = new Map();
  const views = new Map();
  const draw = async (figure) => {
    // `ast` has Vega interpret expressions, since the page's policy forbids eval.
    const options = { mode: "vega-lite", renderer: "svg", ast: true, actions: false, defaultStyle: false, tooltip: false };
    const { view } = await vegaEmbed(figure.querySelector("div"), specs.get(figure), options);
    view.addEventListener("click", (_, item) => {
      const link = (item?.mark.name?.startsWith("failed") && item.datum.failed_link) || item?.datum?.link;
      if (link) location.assign(link);
    });
    figure.classList.toggle("dao-linked", specs.get(figure).datasets.rows.some((row) => row.link));
    return view;
  };
  // A chart at a depth that is not shown has no width, and takes that as its own when the window is resized.
  const sizes = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries.filter((entry) => entry.contentRect.width)) {
      if (views.has(target)) views.get(target).then((view) => view.width(contentRect.width).runAsync());
      else views.set(target, draw(target));
    }
  });
  for (const figure of document.querySelectorAll(".dao-chart")) {
    specs.set(figure, JSON.parse(figure.querySelector("script").textContent));
    // Its height is set at once, so that drawing moves nothing under the reader.
    figure.querySelector("div").style.height = `${specs.get(figure).height + AXIS_HEIGHT}px`;
    figure.hidden = false;
    sizes.observe(figure);
  }
}

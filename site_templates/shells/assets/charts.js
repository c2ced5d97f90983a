// Draws each chart from the spec beside it, once it can be seen. A click on a mark leads to the tasks behind it.
{
  const draw = async (figure) => {
    const spec = JSON.parse(figure.querySelector("script").textContent);
    // `ast` has Vega interpret expressions, since the page's policy forbids eval.
    const options = { mode: "vega-lite", renderer: "svg", ast: true, actions: false, defaultStyle: false, tooltip: false };
    const { view } = await vegaEmbed(figure.querySelector("div"), spec, options);
    view.addEventListener("click", (_, item) => item?.datum?.link && location.assign(item.datum.link));
    figure.classList.toggle("dao-linked", spec.datasets.rows.some((row) => row.link));
  };
  // A chart at a depth that is not shown has no width yet.
  const sizes = new ResizeObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.contentRect.width)) {
      sizes.unobserve(target);
      draw(target);
    }
  });
  for (const figure of document.querySelectorAll(".dao-chart")) {
    figure.hidden = false;
    sizes.observe(figure);
  }
}

// Draws each chart from the spec beside it. `ast` has Vega interpret expressions, since the page's policy forbids eval.
for (const figure of document.querySelectorAll(".dao-chart")) {
  const spec = JSON.parse(figure.querySelector("script").textContent);
  figure.hidden = false;
  vegaEmbed(figure.querySelector("div"), spec, {
    mode: "vega-lite",
    renderer: "svg",
    ast: true,
    actions: false,
    defaultStyle: false,
    tooltip: false,
  });
}

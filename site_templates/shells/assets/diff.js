// On a narrow screen, a diff starts at its first wrong cell.
for (const table of document.querySelectorAll(".dao-diff")) {
  const [box, cell] = [table.parentElement, table.querySelector("td.dao-different") ?? table.querySelector("td:is(.dao-missing, .dao-extra)")];
  if (cell) box.scrollLeft = Math.min(cell.offsetLeft + cell.offsetWidth - box.clientWidth + 2, cell.offsetLeft);
}

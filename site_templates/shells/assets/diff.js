// Where a diff is wider than its place, it starts at its first wrong cell.
function showWrongCells() {
  for (const table of document.querySelectorAll(".dao-diff")) {
    const [box, cell] = [table.parentElement, table.querySelector("td.dao-different") ?? table.querySelector("td:is(.dao-missing, .dao-extra)")];
    if (cell) box.scrollLeft = Math.min(cell.offsetLeft + cell.offsetWidth - box.clientWidth + 2, cell.offsetLeft);
  }
}
showWrongCells();

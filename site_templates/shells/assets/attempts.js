// Sets any two attempts at a task side by side, from their own pages.
{
  const section = document.querySelector(".dao-comparing");
  const view = document.getElementById("attempts");
  const [a, b] = section.querySelectorAll("select");
  const make = (tag, className, ...children) => {
    const element = Object.assign(document.createElement(tag), className && { className }); // A link with any class is not underlined.
    element.append(...children);
    return element;
  };

  const pages = new Map();
  const load = (address) =>
    new Promise((resolve) => {
      const frame = Object.assign(document.createElement("iframe"), { src: address, hidden: true });
      addEventListener("message", ({ source, data }) => {
        if (!source || source !== frame.contentWindow) return;
        const page = new DOMParser().parseFromString(data, "text/html");
        for (const link of page.querySelectorAll("a[href]")) link.href = new URL(link.getAttribute("href"), frame.src);
        resolve({ page, address: frame.src });
        frame.remove();
      });
      frame.addEventListener("load", () => setTimeout(resolve, 2000, null));
      document.body.append(frame);
    });
  const attemptOf = ({ dataset: { page } }) => pages.get(page) ?? pages.set(page, load(page)).get(page);

  const textOf = (step, parts) => {
    const blocks = step.querySelectorAll(`${parts} :is(.dao-block, tr, [data-digest])`);
    const cells = (row) => [...row.cells].map((cell) => cell.textContent).join(" | ");
    return [...blocks].map((one) => (one.dataset.digest ? `[cut; digest ${one.dataset.digest}]` : one.cells ? cells(one) : one.textContent)).join("\n");
  };
  const stepsOf = ({ page, address }) =>
    [...page.querySelectorAll(".dao-flow .dao-step")].map((step) => ({
      link: Object.assign(make("a", "", step.id.replace("-", " ")), { href: `${address}#${step.id}` }),
      action: step.dataset.action,
      call: textOf(step, ".dao-arguments"),
      result: textOf(step, ":is(.dao-result, .dao-error, .dao-detail)"),
    }));

  // The most that can be paired in order. An equal step counts for more than one with only the same action.
  const align = (left, right) => {
    const ids = new Map();
    for (const step of [...left, ...right]) {
      const key = JSON.stringify([step.action, step.call, step.result]);
      step.id = ids.get(key) ?? ids.set(key, ids.size).get(key);
    }
    const worth = (i, j) => (left[i].id === right[j].id ? 3 : left[i].action === right[j].action ? 1 : -1);
    const best = Array.from({ length: left.length + 1 }, () => new Int32Array(right.length + 1));
    for (let i = left.length - 1; i >= 0; i--) {
      for (let j = right.length - 1; j >= 0; j--) best[i][j] = Math.max(best[i + 1][j + 1] + worth(i, j), best[i + 1][j], best[i][j + 1]);
    }
    const pairs = [];
    for (let i = 0, j = 0; i < left.length || j < right.length; ) {
      if (left[i] && right[j] && best[i][j] === best[i + 1][j + 1] + worth(i, j)) pairs.push([left[i++], right[j++]]);
      else pairs.push(left[i] && best[i][j] === best[i + 1][j] ? [left[i++], null] : [null, right[j++]]);
    }
    return pairs;
  };
  const block = (...parts) => Object.assign(make("pre", "dao-block", ...parts), { tabIndex: 0 });
  const marked = (text, other) => {
    let [start, end] = [0, 0];
    while (start < text.length && text[start] === other[start]) start++;
    while (end < Math.min(text.length, other.length) - start && text.at(-1 - end) === other.at(-1 - end)) end++;
    const before = start > 300 ? `…${text.slice(start - 200, start)}` : text.slice(0, start);
    return block(before, make("mark", "", text.slice(start, text.length - end)), text.slice(text.length - end));
  };
  const stepRow = (one, other) => {
    const part = one && other && ["call", "result"].find((name) => one[name] !== other[name]);
    const [tone, label] = !other ? ["missing", "− only A"] : !one ? ["extra", "+ only B"] : part ? ["different", `≠ other ${part}`] : ["none", "= same"];
    const side = (step, rival) => {
      const text = !step ? [] : part ? [marked(step[part], rival[part])] : rival || !step.call ? [] : [block(step.call)];
      return step ? make("div", "", step.link, ` ${step.action}`, ...text) : make("div", "");
    };
    return make("div", `dao-pair dao-${tone}`, make("p", "", make("span", "dao-badge", label)), side(one, other), side(other, one));
  };

  const rivals = () => [...a.options].filter((one) => one.value !== b.value && one.dataset.question === b.selectedOptions[0].dataset.question);
  const show = async () => {
    const chosen = [a, b].map((select) => select.selectedOptions[0]);
    const say = (text) => view.replaceChildren(make("p", "dao-notice dao-partly", text));
    if (!a.value || !b.value) return b.value && !rivals().length ? say("No other run on this site has this question.") : view.replaceChildren();
    if (chosen[0].dataset.question !== chosen[1].dataset.question) return say("These two runs were asked different questions under this id.");
    const attempts = await Promise.all(chosen.map(attemptOf));
    if (chosen.some((option) => !option.selected)) return;
    if (attempts.includes(null)) return say("A page of these attempts can't be read.");
    const columns = attempts.map(({ page, address }, side) => {
      const title = Object.assign(make("a", "", `${"AB"[side]}: ${chosen[side].dataset.run}`), { href: address });
      const own = [".dao-verdict", ".dao-repair", "#answer"];
      const column = make("div", "", make("h3", "", title), ...own.flatMap((part) => page.querySelector(part)?.cloneNode(true) ?? []));
      for (const heading of column.querySelectorAll("#answer :is(h2, h3)")) heading.replaceWith(make("h4", "", heading.textContent));
      for (const named of column.querySelectorAll("[id]")) named.removeAttribute("id");
      return column;
    });
    const rows = align(...attempts.map(stepsOf)).map((pair) => stepRow(...pair));
    if (attempts.some(({ page }) => page.getElementById("later-steps"))) {
      rows.unshift(make("p", "dao-notice dao-partly", "After the first 1,000 steps, only those that failed and the last ones are compared."));
    }
    view.replaceChildren(make("div", "dao-pair", ...columns), ...(rows.length ? [make("h3", "", "Where do the steps part?"), ...rows] : []));
    showWrongCells();
  };

  b.replaceChildren(...[...a.options].map((option) => option.cloneNode(true)));
  section.addEventListener("input", () => {
    place.set({ a: a.value, b: b.value });
    show();
  });
  place.onVisit(async () => {
    const offered = (select, key) => [...select.options].find((option) => option.value === key)?.value ?? "";
    b.value = offered(b, place.get("b"));
    // With only one chosen, the best of the others is its rival.
    a.value = offered(a, place.get("a")) || (rivals().toSorted((x, y) => y.dataset.score - x.dataset.score)[0]?.value ?? "");
    await show();
    place.restoreScroll();
  });
  section.hidden = false;
}

// Writes the command for the choices in the form, and the same request for an assistant.
{
  const form = document.querySelector(".dao-launcher");
  const fields = form.elements;
  const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
  // A shell expands `~` only outside quotes.
  const path = (word) => (word === "~" ? word : word.startsWith("~/") ? `~/${word.length > 2 ? quote(word.slice(2)) : ""}` : quote(word));
  const given = (field) => (field.disabled ? "" : field.type === "number" ? field.value && String(field.valueAsNumber) : field.value.trim());
  let site;
  let run;

  const groupsOf = ({ tasks = [], levels = [] } = {}) => [
    ["failed", "Those that failed", tasks.filter(([, , failed]) => failed)],
    ...levels.map((level) => [`level ${level}`, `Difficulty: ${level}`, tasks.filter(([, own]) => own === level)]),
  ];
  const offer = (select, options, chosen) => {
    select.replaceChildren(...options);
    for (const option of options) if (chosen.includes(option.value) && !option.disabled) option.selected = true;
  };
  // The address holds the choices, so the form is filled from it alone.
  const fill = () => {
    site = JSON.parse(document.getElementById("launcher-runs").textContent);
    const sources = [...site.runs.map((one) => new Option(one.label, one.id)), new Option("Nothing: a first run", "/")];
    offer(fields.source, sources, [place.get("source")]);
    run = site.runs.find((one) => one.id === fields.source.value);
    const option = (value, label, some) => Object.assign(new Option(label, value), { disabled: !some.length });
    const groups = groupsOf(run).map(([value, label, some]) => option(value, `${label} (${some.length})`, some));
    offer(fields.tasks, [new Option("", "all"), ...groups, option("picked", "Those that I pick", run?.tasks ?? [])], [place.get("tasks")]);
    offer(fields.picked, (run?.tasks ?? []).map(([id]) => new Option(id)), place.get("picked").split("/"));
    for (const input of form.querySelectorAll("input")) {
      if (input.type === "checkbox") input.checked = Boolean(place.get(input.name));
      else if (input !== document.activeElement) input.value = place.get(input.name);
    }
    fields.snapshot.disabled = !run?.snapshot;
    fields.snapshot.checked = Boolean(run?.snapshot) && !place.get("afresh");
    write();
  };

  const chosenTasks = (frozen, limit) => {
    if (fields.tasks.value === "picked") return [...fields.picked.selectedOptions].map((one) => one.value);
    // Beside a snapshot, --limit would take the first tasks of the dataset, and not of that run.
    const same = frozen && limit && run.picked ? run.tasks.filter(([, , , isOwn]) => isOwn) : [];
    return (groupsOf(run).find(([value]) => value === fields.tasks.value)?.[2] ?? same).map(([id]) => id);
  };
  const write = () => {
    const frozen = fields.snapshot.checked;
    fields.agent.disabled = fields.dataset.disabled = frozen;
    fields.guided.disabled = frozen && !run.plans;
    const guided = fields.guided.checked && !fields.guided.disabled;
    fields.workers.disabled = guided;
    fields.picked.disabled = fields.picked.parentElement.hidden = fields.tasks.value !== "picked";
    fields.picked.required = true;
    fields.tasks.options[0].text = frozen ? "The same as in that run" : "The whole dataset";

    const invalid = form.querySelector(":is(input, select):invalid");
    const problem = Object.assign(document.getElementById("problem"), { hidden: !invalid });
    problem.textContent = invalid ? `${invalid.parentElement.firstChild.textContent}: ${invalid.validationMessage}` : "";
    document.getElementById("written").hidden = Boolean(invalid);

    const most = Number(given(fields.limit));
    const ids = chosenTasks(frozen, most).slice(0, most || undefined);
    const limit = most && !ids.length && (frozen ? Math.min(most, run.tasks.filter(([, , , isOwn]) => isOwn).length) : most);
    const [folder, agent] = [given(fields.folder), given(fields.agent) || "agent.yaml"];
    const flag = (name, value) => (value ? [name, value] : []);
    const words = [
      ...(frozen ? ["--from-snapshot", path(folder ? run.path : run.reference)] : [path(agent), "--dataset", path(given(fields.dataset))]),
      ...ids.flatMap((id) => ["--task", quote(id)]),
      ...flag("--limit", limit),
      ...flag("--workers", given(fields.workers)),
      ...flag("--repeats", given(fields.repeats)),
      ...(guided ? ["--guided"] : frozen && run.guided ? ["--no-guided"] : []),
      ...(fields.detach.checked ? ["--detach"] : []),
      ...flag("--runs", (folder || site.folder) && path(folder || site.folder)),
    ];
    document.getElementById("command").textContent = `dao run ${words.join(" ")}`;

    const tasks = ids.length ? `the tasks ${JSON.stringify(ids)}` : frozen ? "that run's tasks" : "every task";
    document.getElementById("request").textContent = [
      `With the dao server, launch ${frozen ? `the agent of the run ${JSON.stringify(run.id)}` : JSON.stringify(agent)} on ${tasks}${limit ? `, at most ${limit}` : ""}.`,
      guided && "Make it a guided run, and show me each plan before you answer it.",
      `When it is scored, ${run ? `compare it with ${JSON.stringify(run.id)}, and ` : ""}tell me why tasks failed.`,
    ].filter(Boolean).join(" ");
  };

  form.addEventListener("input", ({ target }) => {
    const value = target.type === "checkbox" ? target.checked && 1 : target.value;
    const changes = {
      source: { tasks: "", picked: "", afresh: "" },
      snapshot: { afresh: !value && 1 },
      picked: { picked: [...fields.picked.selectedOptions].map((one) => one.value).join("/") },
    };
    place.set({ source: fields.source.value, ...(changes[target.name] ?? { [target.name]: value }) });
    if (target === fields.source) fill();
    else write();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const button of document.querySelectorAll("button[data-copies]")) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      const block = document.getElementById(button.dataset.copies);
      getSelection().selectAllChildren(block); // Where the clipboard is out of reach, it can still be copied by hand.
      await navigator.clipboard?.writeText(block.textContent).catch(() => {});
    });
  }
  form.hidden = false;
  place.onVisit(fill);
  addEventListener("dao-renewed", fill);
}

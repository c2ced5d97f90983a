// Writes the command for the choices in the form, and the same request for an assistant.
{
  const form = document.querySelector(".dao-launcher");
  const runs = JSON.parse(document.getElementById("launcher-runs").textContent);
  const fields = form.elements;
  const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
  const chosenRun = () => runs[fields.source.value];

  const offerTasks = () => {
    const { tasks = [], levels = [], snapshot = false } = chosenRun() ?? {};
    const option = (label, value, some) => Object.assign(new Option(`${label} (${some.length})`, value), { disabled: !some.length });
    fields.tasks.replaceChildren(
      new Option("The whole dataset", "all"),
      option("Those that failed", "failed", tasks.filter(([, , failed]) => failed)),
      ...levels.map((level, index) => option(`Difficulty: ${level}`, index, tasks.filter(([, own]) => own === level))),
    );
    fields.snapshot.disabled = !snapshot;
    fields.snapshot.checked = snapshot;
  };

  const write = () => {
    const run = chosenRun();
    const which = fields.tasks.value;
    const isPicked = ([, level, failed]) => (which === "failed" ? failed : level === run.levels[which]);
    const ids = which === "all" ? [] : run.tasks.filter(isPicked).map(([id]) => id);
    const frozen = fields.snapshot.checked;
    fields.agent.disabled = fields.dataset.disabled = frozen;
    fields.guided.disabled = frozen && !run.plans;
    const guided = fields.guided.checked && !fields.guided.disabled;
    fields.workers.disabled = guided;
    // A snapshot keeps its run's tasks unless it is told others.
    fields.tasks.options[0].text = frozen ? "The same as in that run" : "The whole dataset";
    const given = (flag, field) => (field.value.trim() && !field.disabled && field.validity.valid ? [flag, field.value.trim()] : []);
    const words = [
      ...(frozen ? ["--from-snapshot", run.id] : [fields.agent.value || "agent.yaml", "--dataset", fields.dataset.value || "DIR"]),
      ...ids.flatMap((id) => ["--task", id]),
      ...given("--limit", fields.limit),
      ...given("--workers", fields.workers),
      ...given("--repeats", fields.repeats),
      ...(guided ? ["--guided"] : frozen && run.guided ? ["--no-guided"] : []),
      ...(fields.detach.checked ? ["--detach"] : []),
      ...given("--runs", fields.folder),
    ];
    document.getElementById("command").textContent = `dao run ${words.map(quote).join(" ")}`;

    const agent = frozen ? `the agent of the run ${JSON.stringify(run.id)}` : JSON.stringify(fields.agent.value || "agent.yaml");
    const limit = given("", fields.limit).length ? `, at most ${fields.limit.value}` : "";
    document.getElementById("request").textContent = [
      `With the dao server, launch ${agent} on ${ids.length ? `the tasks ${JSON.stringify(ids)}` : "every task"}${limit}.`,
      guided && "Make it a guided run, and show me each plan before you answer it.",
      `When it is scored, ${run ? `compare it with ${JSON.stringify(run.id)}, and ` : ""}tell me why tasks failed.`,
    ].filter(Boolean).join(" ");
  };

  fields.source.addEventListener("input", offerTasks);
  form.addEventListener("input", write);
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
  offerTasks();
  write();
}

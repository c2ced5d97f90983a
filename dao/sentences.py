"""The sentence of each notice. {name} is an argument, and <…> a command or flag that another face calls otherwise."""

SENTENCES = {
    "text": "{text}",
    "dataset_unknown": "The dataset of the run {run} {state}. Give <--dataset PATH>.",
    "no_dataset": "No dataset was named. Give <--dataset PATH>, a sheet of questions, Spider's or BIRD's folder, "
    "or a folder that holds input/ and output/.",
    "no_database": "{dataset} has gold SQL, and no database to run it on. Give <--database FILE_OR_URL>.",
    "only_queries": "The answers of {run} are queries, and there is no database to run them on. Give "
    "<--database FILE_OR_URL>.",
    "questions_moved": "{run} is left as it was, since {dataset} has its questions under other ids ({tasks}). "
    "Give the run to <`dao report`>, which scores a copy of it under the new ids.",
    "moved_since": "The score of {run} is out of date: {dataset} now has its questions under other ids ({tasks}). "
    "Give the run to <`dao report`>, and use the copy that it names.",
    "other_questions": "{run} is left as it was: {dataset} asks other questions under {tasks}. Check <--dataset PATH>; "
    "if the questions were only reworded, import or run them again.",
    "password_needed": "dao stores no password, and {url} needs one. Give <--database FILE_OR_URL> again, or set "
    "DAO_DATABASE to the whole URL.",
    "server_not_named": "The run names the server {url}, and dao connects only to one that you have named. Give it as "
    "<--database FILE_OR_URL>.",
    "metric_not_named": "Scoring {run} needs {metric}, and dao runs only code that you name. "
    "<Give it as --metric>, or score it from Python again.",
    "gold_stays_hidden": "{site} was built without gold, and stays so. <--show-gold> puts it back.",
    "landing": "is being replaced, or its scoring was stopped; if so, run <`dao eval`>",
    # What a run lacks
    "unfinished": "{run} has not finished. If it has stopped, <`dao resume`> goes on with it.",
    "cut_short": "{run} is not a whole run: its source {why}.",
    "out_of_date": "The score of {run} is out of date: {why}. Run <`dao eval`> on it.",
    "other_scorer": "Another version of the scorer evaluated {run}. Run <`dao eval`> again.",
    "score_it": "Run <`dao eval`>.",
    "damage": "{run}: {damage}.",
    "not_explained": "{run} has its score, but its failures could not be explained. {why}",
    "explaining_cut": "{run}: the {seconds} s of <--explain-seconds> ran out with {tasks} left to explain. "
    "<`dao explain`> goes on.",
    "unsought": "No repair has been looked for in {tasks}, whose cause is only a symptom. Run <`dao explain`>.",
    "needs_time": "The search ran out of time in {tasks}. <`dao explain --seconds N`> gives it longer.",
    "needs_replay": "{tasks} ran Python. <`dao explain --replay`> runs that code again, in the sandbox, "
    "to find the step with the fault.",
    "not_audited": "{run} has not been audited. <`dao audit`> looks for doubtful gold and lucky passes.",
    "partly_audited": "{run} has {tasks} with no current audit. <`dao audit`> goes on.",
    "audit_cut": "The {seconds} s of <--audit-seconds> ran out with {tasks} left to audit. <`dao audit`> goes on.",
    "audit_failed": "The scores stand, but could not be audited. {why}",
    # Why a task has no score, or no pair
    "not_ended": "has not ended in {run}",
    "no_evaluation": "{run} has no evaluation",
    "no_gold": "has no usable gold in {run}",
    "metric_failed": "made the metric fail in {run}",
    "gold_failed": "has gold whose query fails in {run}",
    "changed": "changed in {run} after scoring",
    "other_question": "the question differs",
    "other_gold": "the gold differs",
    "other_result": "gold's query gave other rows, so the data differs",
    "other_rules": "the scoring rules differ",
    "other_settings": "the scorer's settings differ",
    # Comparisons and the gate
    "score_both": "Name both runs in one <`dao eval`>. If their datasets differ, add <--dataset PATH>.",
    "rerun_is_no_test": "{caution} Only guided against control, in <`dao cohort`>, can tell a gain from chance.",
    "score_first": "{reason}. Run <`dao eval`> first.",
    "one_sided_tasks": "Tasks that only one side has are left out. To count them as 0, run <`dao eval`> with "
    "<--all-tasks>.",
    "no_plan": "{run} has no rerun plan. Make one with <`dao rerun plan`>.",
    "no_control": "No control was run for {plans}. {caution} Add <--control> to the next rerun.",
    "task_needs_two_runs": "<--task> compares the traces of two single runs. Name one run on each side.",
    "no_limits": "There is nothing to check. Give <--min-score X>, <--baseline RUN> or --ruleset FILE.",
    "regressions_need_baseline": "<--max-regressions> needs <--baseline RUN>.",
    "min_score_range": "<--min-score> is a score from 0 to 1, such as 0.6.",
    "gate_unscored": "{run} has no evaluation. Run <`dao eval`>.",
    "assistant_run": "An assistant made {run}, so it can't be resumed. <`dao eval`> scores what it has.",
    "triage_out_of_date": "The score of {run} is out of date: {why}. Run <`dao eval`> first.",
    # Ask
    "cohort_or_against": "Give either <--cohort> or --against.",
    "changed_tasks": "{tasks} of {run} changed after scoring, and so has no score. Run <`dao eval`>.",
    "needs_two_runs": "That takes two runs. Give <--against RUN> for the baseline, or <--cohort> for this run's "
    "guided reruns.",
    "rest_in_cohort": "<`dao cohort`> has the rest.",
    "rest_in_compare": "<`dao compare`> has the rest.",
    "one_task_at_a_time": "Traces are compared one task at a time. Name one in the question, or give <--task>.",
    "rest_in_show": "<`dao show`> has the rest.",
    "rest_in_review": "<`dao review list`> has the earlier ones.",
    "name_a_task": "Name a task in the question, or give <--task>.",
    "name_a_plan": "For a plan itself: name a task in the question, or give <--task>.",
    "no_notes": "{subject} has no review notes. Add one with <`dao review add`>.",
    "scores_unknown": "{run} has no evaluation, so its scores are not known. Run <`dao eval`>.",
    "no_current_score": "No task of {run} has a current score: gold is missing, or the files changed since <`dao "
    "eval`>.",
    "last_statements": "These are the last statements; <`dao show`> has all of them.",
    "no_question": "The run doesn't record the question of {task}. <`dao eval`> would add it from the dataset.",
    "no_configuration": "{run} has no stored configuration.",
    # Notes and plans
    "empty_note": "Give <--note TEXT> for the record, <--steer TEXT> for a rerun's agent, or both.",
    "ruling_needs_reason": "A ruling is recorded with its reason. Give that as <--note TEXT>.",
    "only_a_ruling": "A ruling is about a task's gold. Give <--step> and <--steer TEXT> in a call of their own.",
    "no_step_to_note": "{task} has no recorded steps. Leave out <--step> to annotate the task as a whole.",
    "unknown_steering": "The run {run} has no steering with the id {id}. <`dao review list`> shows the ids.",
    "no_new_steering": "The run {run} has no steering that is not in a plan yet. Add some with <`dao review add RUN "
    "TASK --steer TEXT`>, or choose tasks with <--task, --failed or --all> and give <--steer TEXT>.",
    "run_has_no_plan": "The run {run} has no rerun plan. Make one with <`dao rerun plan`>.",
    "plan_has_run": "{plan} has already run, as {rerun}, and a plan runs once. <`dao resume`> goes on with a rerun "
    "that stopped, and <`dao rerun plan`> makes another plan.",
    "no_steering": "There is no steering for {tasks}. Give <--steer TEXT> for all of the plan's tasks, or add some "
    "with <`dao review add RUN TASK --steer TEXT`>.",
    "long_guidance": "The guidance for {task} has {length} characters, and the limit is {limit}. Leave some of it out "
    "with <--without ID>.",
    "failures_unknown": "It has no evaluation, so wrong answers are not known: run <`dao eval`> first.",
    # Running
    "empty_revision": "A revision needs either <--instruction TEXT or --plan FILE>.",
    "not_guided": "has no checkpoint: the run is not <--guided>.",
    "draft_plan": "{plan} is a draft, and only an approved plan runs. Use <`dao rerun approve`>.",
    "rerun_unpairable": "The question or gold of {tasks} is not what {run} had, so a rerun could not be paired with "
    "it. Give the original --dataset; or, if gold was corrected, score the source again with <`dao eval`>.",
    "agent_unknown": "dao run did not make {run}, so its agent is not known. Give <--agent AGENT.yaml>.",
    "rerun_has_own_agent": "{run} is rerun with its own frozen configuration, so that only the guidance differs. "
    "Leave out --agent; to try another agent, use <`dao run`> and <`dao compare`>.",
    "still_running": "The run {run} is still running. Wait for it, or stop it with <dao cancel>.",
    "no_plan_to_review": "<--guided> pauses after a plan, and a {kind} agent makes none. Use `type: planner`.",
}

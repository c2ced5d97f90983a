# Cues for a run, a task or a comparison, from sure to weak. The `against` and `task` cues count only in that scope.
summary:
  example: Give me an overview.
  broad: true
  strong: >-
    overview, summary, summarise, tl dr, recap, gist, rundown, run down, synopsis, big picture, lay of the land,
    nutshell, catch (me|us) up, fill (me|us) in, (bring|get) (me|us) up to speed, brief (me|us), debrief, executive,
    elevator, highlight, takeaway, bird (s )?eye, high level (?!compar), at a glance, short version, the story,
    the deal with, the scoop, lowdown, the skinny,
    (few|two|three|couple|one|num) (of )?(sentence|paragraph|liner|words), short resume, cliff,
    how (did|has|was) (it|this|that|the run|this run|the eval|this eval|this evaluation|things|everything|last night|the evaluation|the experiment|taskid) (go|gone|turn out|look),
    general (picture|idea|impression|situation), 总体, 整体, 总结, 概况, 概览, 概述, 简单(说|介绍), introduction, intro,
    short (description|report|account), quick (look|read|take|update), what do i need to know,
    sum (it |this |things )?up, brief (report|description|account), synthesis, digest, abstract,
    (the|any) headline $, overall (outcome|picture|result|impression), (tell|describe) .. in general
  fair: >-
    in general, tell me about (this|the|taskid), describe (this|the) (run|task|eval|evaluation|experiment),
    what happened, what am i look at, how (are|did) (we|things|it) (do|doing|look), headline, bottom line, snapshot,
    basics, key (fact|number|result|finding), need to know, 怎么样
  weak: overall, ^ (result|statistics|info|report) $
score:
  example: What is the score?
  broad: true
  sure: ^ (what is |what was )?(the |our |its |my )?(overall |final |average |mean |total )?{score} $
  strong: >-
    ^ did it pass $,
    (pass|success|hit|solve|win) rate, accuracy, acc,
    (overall|final|average|mean|total|aggregate|headline|top line|topline) (score|number|mark|grade|accuracy|figure|metric),
    (fraction|proportion|percent|percentage|share|ratio) (\S+ ){0,9}{right}, how often .. {right},
    (partial|full) credit, pass or fail, (number|figure) .. leaderboard, leaderboard (number|score|figure),
    how many point, batting average, (did|does|is|was|has) taskid .. ({right}|fail|wrong),
    taskid (pass|correct|right|ok), how (well|good|accurate) (did|does|is|was), 准确率, 正确率, 通过率, 得分, 分数, 多少分, 几分, 通过了吗,
    对了吗, percentage wise, end up (get|with|score),
    (fraction|proportion|percent|percentage|share) of .. (get|got|is|are|were|was) {right}
  fair: (what|how) .. {score}, out of num, score
  weak: >-
    {score}, how (did|does) .. (do|perform|fare)
  task:
    sure: accepted, (count|mark|grade|judge|score) (as |it )?({right}|wrong), (get|got) full
    strong: >-
      ^ (so |and |but )?(did|does|is|was|has) (it|this|that|we|the agent|he) .. ({right}|fail|wrong),
      {right} or (not|wrong|fail|no), ^ {right} $, verdict
  against:
    strong: >-
      (both|two) .. {score}, {score} .. (side by side|gap|both|each|delta|difference), (how big|what) is the gap,
      by how (much|many), which .. (score|scores) (higher|more|better), how much (better|worse|higher|lower)
by_difficulty:
  example: How does the score change with difficulty?
  sure: >-
    where is (it|the agent) weakest,
    difficulty, {level} (vs|and|or|to) (the )?{level},
    ^ (?:(?!why )\S+ )*(on|for|in|at|across) (just |only )?(the )?{level} (task|one|ones|problem|question|item|tier|bucket|level|stuff|set|subset|slice|case|category|split|$),
    tier, stratify, 难度, 难题, 简单题, 困难
  strong: >-
    {level} (task|ones|problem|question|item|bucket|level|stuff|subset|slice|case|category|only), extreme, medium,
    complexity, hardness, (each|per|by|every) level, tougher, harder, {level} .. {score}, {score} .. {level}
  fair: >-
    {level}, (?<!high )level
by_group:
  example: Which database does it do worst on?
  sure: >-
    (by|per|each|across|which|weakest|worst|best|hardest) (database|db|dbid|db_id|tag), (by|per) (query|sql) (feature|type|shape|construct)
  strong: >-
    {score} .. (on|with|for) (join|subquery|subqueries|nesting|nested|grouping|union|set operation),
    (do|does|doing) .. (on|with) (join|subquery|subqueries|nesting|nested|grouping|union|set operation)
failed_tasks:
  example: Which tasks failed?
  broad: true
  strong: >-
    ^ (?:(?!why |reason |cause )\S+ )*{which} .. {task} .. {wrong}, how many .. {wrong},
    {wrong} (task|ones|item|question|case|problem|id|list|count), bottom (num|five|three|ten|few|task),
    (worst|lowest|weakest|poorest) (score |perform )?(task|ones|item|score|result|num|performer|question|case),
    (list|show|name|count|number of|id of) (me )?(all )?(of )?(the )?(failure|fail|miss|zero|red|loser|dud|casualty|flop),
    (drop|lose|lost) (point|mark), (score|got|get) (a )?(0|zero|below|under|less than|lowest|worst|poorly),
    fell short, fall short, (failure|fail) rate, 哪些.*(失败|错|没过|没通过), (失败|错)了?(多少|几), 多少.*(失败|错)
  fair: >-
    {which} .. {wrong}, struggle, ^ (any )?(failure|fail) $
  weak: >-
    {wrong}, worst
passed_tasks:
  example: Which tasks were right?
  broad: true
  sure: match .. {gold} exactly, exact match
  strong: >-
    ^ (?:(?!not |why )\S+ )*{which} .. {task} (?:(?!not )\S+ ){0,6}{right}, how many (?:(?!not )\S+ ){0,6}{right},
    (right|correct|solve|successful|green|perfect|pass) (task|ones|item|question|case|problem|id|list|count),
    (list|show|name|count|number|id) (of )?(me )?(all )?(the )?(success|pass|green|win|winner|hit),
    anything .. {right}, (best|top|highest) (score |perform )(task|ones|item), full mark, perfect (score|1|mark),
    match .. {gold} exactly, (score|got) (a )?1, 哪些.*(对|通过|成功|正确), (对|通过)了(多少|几)
  fair: ^ (?:(?!not )\S+ )*{which} .. {right}, success, win
  weak: >-
    {right}
why_failed:
  example: Why did tasks fail?
  sure: >-
    ^ (the )?biggest problem $, (any|were there) .. crash, (get|got|gave) no answer,
    why .. {wrong}, root cause,
    failure (mode|reason|cause|type|category|pattern|analysis|breakdown|taxonomy|kind|bucket),
    (reason|cause) .. {wrong}, how come, (went|go|goes|gone|going) (wrong|sideways|south|awry|astray|off the rail),
    error analysis, (kind|type|sort|category|class) of (mistake|failure|miss), why .. (lose|lost) (point|mark),
    diagnose, diagnosis, 为什么, 为啥, 原因, 错在哪, rounding, (run|ran|running) out of step,
    (hit|reach|exhaust) .. step (limit|cap|budget), duplicate row,
    (which|many) (task|ones) .. ((extra|missing) column|empty (table|result|answer)|wrong (scale|value|row)|formatting)
  strong: >-
    (common|recurring|shared) (thread|pattern|theme|mistake|cause|denominator|reason), pattern .. {wrong},
    trip .. up, {wrong} .. (why|reason|cause|because|in common), mistake, culprit, autopsy,
    what (killed|sank|sunk|broke|doomed|derailed), explain .. {wrong}, what is behind,
    why .. (low|bad|poor|badly|partial|only), (did|do|does|is) .. (do|doing|get) wrong here,
    what (is|was) (wrong|the problem|the bug|the issue), where did .. (mess|screw|slip) up, stumble,
    (drag|hold) .. (down|back), categorize, out of step
  fair: why, reason, cause
  task:
    strong: (what|where) .. (wrong|mess up|screw up|botch|bug)
timeouts:
  example: Did any task time out?
  sure: >-
    ^ (?:(?!set |config |what is the |what was the )\S+ )*timeout (?!(?:\S+ ){0,2}(?:set|settings|valu|config|limit|is|was) ),
    (time|timed|timing) out,
    (hit|exceed|over|reach|past|blew|blow|bust|miss|breach|beyond|into) .. (time (limit|cap|budget)|deadline|clock cap|clock limit|allot time|time allow),
    (run|ran|running) out (of )?(the )?(time|clock), clock .. (run|ran) out, out of time,
    (kill|cut|terminate|abort|stop|expire) .. (too long|too slow|deadline|time limit|in time), within .. time, 超时,
    censor, cut off .. (clock|time), over (the )?time, too much time .. (cut|kill|stop)
  strong: >-
    hung, hang, expire, time limit, censor, watchdog, cut off, in time, stall, froze,
    never (finish|return|came back)
  fair: timeout, too long, deadline
runtime:
  example: Which tasks were slowest?
  broad: true
  sure: (much|more|most of|lot of) time (?!limit |out |budget )
  strong: >-
    {time}, how long, (took|take|taking|ran|run) (the )?(longest|forever|ages|shortest),
    (much|most|least|total|average|mean|median|execution|run|running|processing|response|completion|solve) (of )?(the )?time,
    time (per|spent|taken|take|took|sink|hog|did|to), where .. time go, how many hour, how quick, bottleneck,
    drag on, 多久, 多长时间, 耗时, 最慢, 最快, 用时, 时长, 几秒
  fair: longest, ^ time $
tokens:
  example: How many tokens were used?
  sure: token, dollar, usd, money, 多少钱, 花费, 成本, 费用
  strong: >-
    {money}, burn, api (usage|charge|fee), set us back, budget, pay for
  fair: the damage, usage, verbose
steps:
  example: How many steps did tasks take?
  broad: true
  sure: >-
    step by step, play by play, blow by blow, (walk|take|talk|run|step) (me|us) through, walkthrough,
    how many {step}, (number|count) of {step}, {step} count, trajectory length,
    (long|length) .. (trajectory|trace) (?!(?:stay|agree|match|remain)),
    (most|fewest|longest|shortest|average|mean|median|least) (number of )?({step}|trace), 多少步, 几步, 每一步, 步骤, 步数, 轨迹
  strong: >-
    replay, retrace, narrate, timeline, chronological, sequence of,
    (show|see|print|dump|give|open|full|whole|entire) .. (trace|trajectory|transcript), did first, do first,
    what did (it|the agent|he) (actually )?do, how did (it|the agent) (get|got|arrive|reach|solve|work),
    round the loop, in circles, back and forth, {step} per, step, in order, start to finish
  fair: trajectory, iteration, transcript, turns
  weak: trace
tools:
  example: Which tools were called?
  broad: true
  sure: >-
    tool (usage|use|mix|histogram|count|frequency|breakdown|distribution|stat|statistics|call count),
    (which|what) (tool|function|instrument) (?!.*(?:error|fail|exception|crash|threw|throw))
  strong: >-
    tool, toolname, toolbox, toolkit, toolset, function, invoke, instrument, (ever|it|agent) call,
    how (many|often) .. call, call count, go to tool, (python|sql) (vs|or) (python|sql),
    (python|sql) .. more .. (python|sql), 工具
  fair: call, reach for, lean on
tool_errors:
  example: Which tool calls failed?
  sure: >-
    {tool} .. ({error}|fail|failure|break|broke|unsuccessful), ({error}|fail|unsuccessful|broken|bad) .. {tool},
    exception, traceback, stack trace, stacktrace, stderr, error (message|text|log|output|string),
    (syntax|sql|database|python|runtime|key|type|execution|parse|binder) error,
    ({code}|database|duckdb|sqlite) .. {error}, {error} .. ({code}|database), no such (column|table), keyerror,
    typeerror, valueerror, nameerror, operationalerror, 报错, 异常, 调用.*(失败|错),
    {tool} .. not (success|succeed|work|ok|go through)
  strong: >-
    (any|what|which|show|list|hit|many) (the )?error, error out, barf, (fail|broken) (query|statement), complain
  fair: error
sql:
  example: Show the SQL that was run.
  sure: >-
    (show|see|print|dump|paste|exact|give|pull|final|last|what|which) (me )?(up )?(all )?(the |its )?(exact |final |last |actual |raw |generate )?{code} (?!.*(?:error|fail|exception))
  strong: >-
    {code}, (send|sent|fire|issue) .. database, where condition, filter on,
    (which|what) table did .. (hit|read|touch), dataframe, 代码, 查询语句, 语句, 查询
answer_vs_gold:
  example: How does the answer of task_1 differ from gold?
  broad: true
  sure: >-
    gold, golden, ground truth, answer key,
    (?<!is )(?<!are )(?<!many )(?<!of )(expected|reference|correct|right|true|official|target) (answer|result|output|table|value|row) (?!(?:\S+ )?(?:rate|count) ),
    expected .. (actual|got|get|produce|predict), (actual|got|predict) .. expected,
    should .. have (return|said|been|answer|gotten|got|give|given|produce|output),
    suppose to (be|return|say|give|output|look), 标准答案, 正确答案, 预测结果, 参考答案
  strong: >-
    how (far off|close), (extra|missing|wrong) (column|row),
    (row|column) .. (off|match|differ|different|mismatch|missing|extra),
    (its|agent|final|submit|predict|the) (final )?(answer|prediction) (?!(?:\S+ )?(?:right|correct|wrong) ),
    what did (it|the agent|we|taskid) .. (answer|return|submit|say|predict|output|hand in|come up with|spit out),
    off by, mismatch, 答案
  fair: prediction, expected, reference, submit
  task:
    fair: diff, {answer}, difference
trust:
  example: Can I trust this score?
  sure: >-
    (trust|believe|rely on) (in )?(this |that |the |these |those |our |my |its )?(\S+ )?({score}|number|figure|result|verdict|benchmark|evaluation),
    ({score}|number|figure|result) .. (trustworthy|believable|credible|inflate|legit|be trust|be believe),
    how (reliable|trustworthy|solid|believable|credible|sound) is .. ({score}|number|figure|result),
    ({score}|number|figure) (is )?(reliable|sound), audit, lucky (pass|task|one|answer), (pass|right|correct) .. by (luck|accident|chance|coincidence),
    false (pass|positive), witness, without .. doubtful, 可信, 审计
doubtful_gold:
  example: Which gold looks wrong?
  sure: >-
    (gold|golden|ground truth|answer key|label|reference) (sql |query |answer |queries |answers |itself )?(that )?(look|seem|is|are|be|may be|might be|could be) (itself |just |simply )?(wrong|bad|broken|off|incorrect|suspicious|suspect|doubtful|dubious|fishy|buggy|faulty|flawed|empty|ambiguous),
    (wrong|bad|broken|incorrect|suspicious|suspect|doubtful|dubious|fishy|buggy|faulty|flawed|empty) (gold|golden|ground truth|answer key|label),
    (gold|golden|ground truth|answer key|label) (sql |query |answer )?(wrong|broken|incorrect|buggy|error|bug|mistake),
    (is|are|was) (the |its )?(gold|golden|ground truth|answer key) .. (wrong|broken|incorrect|buggy|right|correct|ok|sound),
    (error|bug|mistake|problem|flaw) (in|with) (the )?(gold|golden|ground truth|answer key|dataset|benchmark),
    (doubtful|dubious|unfair) {task}, {task} .. (doubtful|dubious|unfair), mislabel, ruling, 标准答案.*(错|有问题)
  strong: doubtful, dubious
question:
  example: What did task_1 ask?
  sure: >-
    (question|task|problem) (text|statement|wording|description|prompt), wording, worded, phrased,
    (what|remind|show) .. (being|was|is) (it |even )*ask,
    what (does|did) (taskid|this task|the task|this one|the question|this) (even |actually )?(ask|want|say), the ask,
    assignment, (original|full|exact|user) question, taskid .. about (what )?$,
    (task|one) (even |all )?about (again )?$, natural language, user (want|ask),
    suppose to (find|do|figure|answer|solve|compute|work),
    (had|has|ask|try|meant|need) to (figure|find|do|solve|answer|compute), 问的?(是|了)?什么, 题目, 问题是
  strong: >-
    (what is|what was|show|read|print|quote|repeat|give|see|remind) .. the (question|problem|request) (?!.*(?:fail|wrong|pass)),
    question (for|of|in|was) , ^ (the )?question $, taskid question, prompt (for|of) taskid, task .. require,
    task .. want
  task:
    strong: the (goal|objective|brief)
    fair: question, ask
plan:
  example: What was the plan for task_1?
  sure: >-
    replan, re plan, game plan, drawing board,
    (change|switch|revise|rethink|rethought|shift|abandon|rewrite|rewrote) (its |the |of )?(strategy|approach|tack|course|tactic),
    to do list, plan of attack, 计划, 规划
  strong: >-
    plan, planner, strategy, approach, intend, outline, roadmap, blueprint, set out to, (lay|laid|map|sketch) out,
    break .. down into, decompose, pivot, tackle
interventions:
  example: Did a human change any plan?
  sure: >-
    intervention, intervene, checkpoint, approve, approval, sign off, signed off, signoff, veto, go ahead,
    green light, greenlight, step(ped)? in, hands off, autonomous, unattended, unassisted, in the loop, sent back,
    babysit, override, overrode, overrule, interfere, oversight, rubber stamp,
    {human} .. (revise|edit|cancel|reject|touch|correct|change|stop|block|modify|tweak) .. (plan|mid|while),
    plan .. (revise|edit|cancel|reject|modify) .. (by {human}|by the|by a|by hand),
    plan (were|was|got|get) (cancel|reject), by hand, hand hold, 人工, 干预, 审批, 批准, 介入
  strong: human, manual, manually, operator, on its own, by itself
notes:
  example: What did reviewers note?
  sure: >-
    note, comment, annotation, annotate, remark, jot, scribble, commentary,
    (reviewer|colleague|judge|teammate|anyone|anybody|people|someone|team) .. (say|said|write|wrote|written|flag|think|thought|mention|leave|left),
    备注, 评论, 批注, 评语, 笔记, 意见
  strong: feedback, reviewer, observation .. (left|leave), what did \S+ (write|say) about
  fair: review
configuration:
  example: Which model and settings were used?
  broad: true
  sure: >-
    system prompt, (max|maximum) (step|token|iteration|turn|retry), step (limit|cap|budget) (is|was|set|$),
    (timeout|limit|cap|budget) .. (set|configure|settings),
    what (is|was) the (\S+ ){0,2}(timeout|time limit|step limit), timeout (value|limit),
    (which|what) (model|llm|dataset|split|benchmark|version|provider|backend),
    which agent (was|is|did|ran|type|version|$), temperature, hyperparameter, 模型, 配置, 参数, 提示词, 温度
  strong: >-
    {setting}, set up, reproduce, reproducibility, gpt, claude, qwen, llama, gemini, deepseek, under the hood,
    worker, concurrency, flags
confidence:
  example: Was the agent's confidence calibrated?
  sure: >-
    confidence (?!interval ), confident, confidently, overconfident, underconfident, overconfidence, calibration,
    calibrate, miscalibrated, brier, ece, how (sure|certain), cocky,
    self (report|assess|assessment|rate|aware|awareness|belief), certainty, uncertainty, know when it, 置信度, 自信, 把握,
    信心, 校准, doubt
  strong: >-
    certain, uncertain, unsure, doubt, hedge, (is|was|feel|felt|say|too|much|so) (it |the agent )?sure,
    sure (of|about) (it|its|itself|himself), probability, bluff, believe its, think it (was|got|had),
    (least|most|less|more|very|not|really|pretty) sure
status:
  example: Has the run finished?
  broad: true
  sure: >-
    how many (task|question) (are|were) there $,
    still (running|going|chugging|alive|active|in progress|underway|under way|working|cooking|at it|live|execute|churn|grind),
    in progress, (done|finish|complete|over|ready) yet, ctrl c,
    when (was|did) .. (start|run|ran|launch|kick|finish|end|begin|execute|complete|happen),
    (what|which) (date|day|time) , how far along, (start|end|finish|launch) (time|date), timestamp, 跑完, 结束了, 完成了, 还在,
    什么时候, 进度, 状态
  strong: >-
    status,
    (is|has|did|was|are) (it|this|the|we|everything|that) (\S+ ){0,2}(done|finish|complete|wrap|end(?! up| to end)|over|stop|abort|interrupt|cancel|die|kill|crash|terminate),
    to (the end|completion), partway, midway, halfway, progress, ongoing, how old, left to (run|go),
    ^ (done|finish|complete|running) $, pending, eta, interrupt, (run|job|current) state,
    state of (the|this) (run|job), already (end|finish|done|over|complete), is .. (running|finish) $
  fair: running, finish, date, when
missing:
  example: What is missing?
  sure: >-
    {artifact} .. {absent}, {absent} .. {artifact}, unscored, ungraded, unevaluated, corrupt, unreadable, truncate,
    integrity,
    (no|without|never) (a |any |got |get |been |was )*(prediction|trace|score|grade|gold|log|evaluate|output file),
    not (get |been |be |got )*(score|grade|evaluate|record|save) (?!\S), (hole|gap|blank) in, completeness,
    all .. (file|artifact|trace|record|log|output) .. (there|present|place|account), 缺失, 缺少, 丢失, 损坏, 缺
  strong: >-
    (anything|what is|something|any|is there) missing, ^ missing,
    (file|artifact|trace) .. (there|exist|present|broken|empty), complete (record|set|data), artifact, artefact,
    damaged, skipped, account for, skip, left out, omit,
    (was|were|is|are) (every|all|each|everything) .. (score|grade|evaluate|save|record) $
  fair: missing, file
fix_first:
  example: What should I fix first?
  sure: >-
    (what|where|which|how) .. (should|shall|do|can|could|would|to|ought) .. (fix|focus|prioritise|work on|improve|tackle first|start with|invest|address|attack),
    fix first, hanging fruit, bang for, quick win, easy win, easiest win,
    biggest (win|lever|impact|opportunity|payoff), priority, prioritise, action item, next (step|move), recommend,
    recommendation, suggestion, suggest, advice, advise, triage, roi, leverage, move the needle,
    how .. (get|make) .. (to pass|pass|higher|better|up), would it take, 先修, 优先, 建议, 怎么(改|提高|提升|修), 改进, best spent,
    (spend|put|invest) (my|our) (time|effort|day|afternoon), i have (one|1|a|an|num|two) (afternoon|day|hour|week),
    concentrate, should .. (do|tackle|look at|start|change|try) (first|next|now)
  strong: >-
    fix, should (i|we) (do|change|try|start|look|spend), what (now|next), where .. (start|begin), to do next,
    (boost|raise|lift|improve|increase) (the|our|my) {score}, effort, todo, tip, worth
what_changed:
  example: What changed between the runs?
  needs: against
  strong: >-
    what (has |have |got |exactly |actually )?change (?!.*(?:answer|prediction)),
    ^ (?:(?!tool |token |step |time )\S+ )*(differ|different|difference|diff) .. (two|run|baseline),
    compare .. (run|baseline), 区别, 不同, 变化, 差异, 改了什么
  against:
    sure: >-
      {setting} .. {change}, {change} .. {setting}, apples to apples, changelog, release note, what is new,
      what .. (i|we) (change|tweak|touch|modify|alter|do differently), 配置.*(不同|区别|差|变)
    strong: >-
      what .. (differ|different|difference|not same|not the same),
      ^ (the )?(diff|compare|comparison|change|difference|delta) (them|these|the two|the run|please|it|both)? $,
      set .. apart, distinguish, old vs new, comparison, what (has |have )?change from, between (baseline|run) and
    fair: >-
      {change}, compare, contrast, stack up
regressions:
  example: Which tasks got worse?
  needs: against
  sure: regression, regress, (got|get|gotten|became|become) (worse|more bad), 退步, 变差, 变坏, 倒退, 回退, 下降
  against:
    sure: >-
      {right} (to|into) {wrong}, newly ({wrong}|broken), new (failure|fail|miss|break|breakage),
      used to (pass|work|get|solve|be right|be correct), no longer, (stop|quit) (pass|work),
      (pass|right|correct|work|solve|fine|green) .. (before|previously|earlier|old|baseline|last time|yesterday) .. ({wrong}|broken),
      {wrong} .. (that|which|but) (\S+ ){0,3}(?<!not )(pass|work|right|correct|fine) .. (before|previously|earlier|baseline),
      (not|fail) (?!same |the same )(\S+ ){0,3}anymore, {which} .. {worse}
    strong: >-
      {worse}, breakage, downside, collateral, broken
improvements:
  example: Which tasks got better?
  needs: against
  sure: (which|what) .. (got|get|gotten|became|become) (better|fixed), 进步, 变好, 哪些.*(提升|提高|改善)
  strong: (which|what) (task|ones) .. improve
  against:
    sure: >-
      {wrong} (to|into) {right}, newly {right}, new (win|pass|success|solve),
      used to (fail|miss|be wrong|get wrong|break),
      ({wrong}|broken) .. (before|previously|earlier|old|baseline|last time|yesterday) .. (?<!not ){right},
      {right} .. (that|which) .. (could not|did not|was not|were not|fail|miss), (start|began|now) (pass|work|solve),
      (task|ones|item|question|case|where|anything|many) .. {better}, {better} .. (task|ones|item|question|case),
      what did (we|i|it) fix, (win|gain) over, where .. (beat|outperform|outscore),
      (which|what) (task|ones) .. (beat|outperform|outscore)
    strong: improvement, improve, gain, win, fixed, recover, upside, good news
significance:
  example: Is the difference significant?
  needs: against
  sure: significant, significance, p value, pvalue, mcnemar, stat sig, statsig, 显著, p值
  strong: noise, fluke, statistical, statistically
  against:
    sure: >-
      {prove},
      (really|actually|truly|genuinely|honestly|definitely|reliably|meaningfully|convincingly) .. (better|worse|beat|outperform|improve|ahead|superior|help),
      (is|are|was) .. (gap|difference|bump|gain|improvement|lift|drop|delta|win|lead|jump|dip) .. (real|meaningful|legit|solid|genuine|reliable|robust|trustworthy|hold),
      (can|could|safe|fair|enough|ok) .. (claim|conclude|trust|declare|publish|believe|tell .. better|say .. better),
      how (confident|sure) (can|are|should) (we|i), hold up, fool, 偶然, 随机, 运气, 真的.*(好|差), 置信区间,
      (paired|hypothesis|sign|proper|formal) test,
      ^ (so |and |but )?(did|does|has) .. (help|work|pay off|make (a|any) difference) $
    strong: >-
      ^ (so )?(is|was) .. (better|worse|an improvement|a regression), which (run|one|version|is) .. (better|best|win),
      evidence, outperform, sample size, enough (task|data|sample), beat, winner, verdict, (did|does) .. help
divergence:
  example: Where do the traces of task_1 part?
  needs: against
  sure: diverge, divergence, divergent, part ways, lockstep, 分歧, 分叉, 哪一步
  against:
    sure: >-
      fork, (split|branch|veer|drift|peel) (off|apart|away|up|from|point),
      (where|when|step|point|moment) .. (split|branch|part|separate|deviate|depart|disagree), deviate, deviation,
      (first|earliest) .. (differ|different|differently|difference|mismatch|disagree|disagreement|non match|not match),
      (step|point|moment|turn) .. (different|differently|differ|not same|not the same),
      (start|begin|stop) (to |being |doing )?(differ|different|match|agree|the same|same|identical),
      (separate|different|own) (way|path|route|direction), zig, zag, start out the same, (common|shared) prefix,
      (trace|trajectory|path) .. (differ|split|apart), stay (identical|the same|same|together|in sync|align),
      start .. (different|differently), how (long|far) .. (agree|match|identical), another (direction|way|path|route),
      go off, off course

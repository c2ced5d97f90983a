# Cues for a cohort of guided reruns, from sure to weak.
cohort_summary:
  example: Summarise the guided reruns.
  like: summary
  broad: true
  strong: >-
    how (did|has|was) .. (go|gone|turn out|pan out|shake out|work out) (overall)? $, one slide,
    what (did we learn|came out of)
cohort_size:
  example: How many tasks were rerun?
  sure: >-
    ^ (what is |what was )?(the |our )?n $, cohort size, size of (the|this),
    how (big|large|small) is (the|this) (cohort|batch|sample|set|group|experiment), roster, headcount,
    多少个?(任务|题).*重跑, 重跑了(多少|几|哪些), 多大, 规模
  strong: >-
    (how many|number of|count of|quantity of|count) (\S+ ){0,2}(task|plan|{rerun}|case|item|pair|problem|question|run) (\S+ ){0,4}({rerun}|steer|guide|cohort|batch|include|cover|there|here|total|involve|execute|part|get (a )?hint) $,
    (how many|number of|count of|count the|quantity of) (\S+ )?(task|plan|{rerun}|case|pair) (do we have|did we (do|run|make))? $,
    (which|what|list) .. (in|make up|belong|part of|include) .. (cohort|batch|here|set|group|experiment),
    taskid .. (one of|part of|include|in (the|this) (cohort|batch)|among),
    (which|what) (task|ones|id) (were|was|got|did we|have been) ({rerun}|steer|guide|include|pick|select|chose|chosen),
    membership, member, which id
  fair: how many (task|plan|{rerun}|case|pair), sample size, include, size, scope
cohort_changed_predictions:
  example: How many answers changed?
  sure: >-
    {answer} .. ({change}|move|flip|other or), ({change}|new) (\S+ )?({answer}|table), change (its|their|his) mind,
    (same|different) (thing|table|result), alter result,
    (submit|return|spat|spit|produce|gave|give) .. (different|same|identical|else),
    (stuck|stick) (to|with) (its|the) (gun|original|answer|old), 答案.*(变|不同|一样), 预测.*变, 结果.*(变了|改变)
  strong: something (different|else|new), (came|come) (out|back) .. (different|differently|same)
  fair: result .. {change}, churn, {answer}
cohort_score_delta:
  example: How did the score move?
  broad: true
  sure: >-
    {score} (delta|change|difference|diff|gain|lift|shift|movement|bump|improvement|uplift),
    (delta|change|difference|gain|shift) (in|of) (the )?(mean |average )?{score}, how many point, 分数.*(变化|多少),
    (提高|提升|涨)了?多少
  strong: >-
    {score} .. (before|after|original|vs|move|{change}|then|from|pre|post), (before|original|old|pre) .. {score},
    (how much|how big|how far|by how) .. ({score}|better|improve|gain|bump|lift|jump|boost|improvement), lift,
    uplift, net (gain|change|effect|result|improvement), (average|mean) .. (start|now|end up|went|go),
    move the needle, effect size, (average|mean) (gain|improvement|delta), 分数, 得分, 准确率,
    (mean|average) .. (move|change|shift|rise|go up), from what {score}
  fair: >-
    {score}, delta, bump, before (and|vs|n) after
cohort_improved:
  example: Which tasks improved?
  sure: >-
    {wrong} (to|into) {right}, ({wrong}|broken) .. (before|originally|previously|first time) .. (?<!not ){right},
    rescue, salvage, (turn|went|flip|go|became|become) (to )?(green|right|correct|pass), newly {right},
    now (pass|solve|right|correct|work), {right} now, success story, positive .. (difference|delta|change),
    ^ (?:(?!never |not )\S+ )*(task|ones|case|id|item|many|which|who) .. (better|improve|higher|went up|go up|fixed|ahead|benefit|winner|recover),
    变好, 哪些.*(提高|提升|改善|进步), winner, (score|did|do|does|perform) (higher|better) (than|$),
    (score|which) .. (went up|rose|increase) $, beat (their|its|the) (original|first),
    (score|came in|land|finish) above, outscore, progress, {wrong} .. (turn|flip|convert|became|become) .. {right},
    positive score
  strong: >-
    (what|any|anything|list|show) .. (improve|fixed|better|win|gain|winner), ^ (improvement|win|gain|improve) $,
    (which|what) (task|ones) .. help, where did .. help
  fair: improve, fixed, win
cohort_regressed:
  example: Which tasks got worse?
  sure: >-
    (?<!wrong to ){right} (to|into) {wrong}, regress (?!to the mean), regression (?!to the mean), worse, worsen,
    backfire, casualty, degrade, deteriorate, more bad, hurt, harm, backward, collateral, counterproductive,
    (previously|already|originally|used to) (be )?(correct|pass|right|work|fine),
    original .. (beat|better|outperform|won),
    (task|ones|case|id|item|many|which|any) .. (lower|went down|go down|drop (?!for )|decline|slip|lose point|lost point|suffer) (?!.*(?:unreadable|missing)),
    (break|broke) , negative .. (difference|delta|change), 变差, 退步, 下降, 变坏, 更差, downhill,
    (score|rerun|which) .. (drop|went down|fell|lower|decrease) (than|$),
    {right} (originally|before|at first|the first time|previously) .. {wrong}, loser,
    (task|many|which|ones) .. (going|go|went|gone) down, (score|came in|land|finish) (below|under), underperform
  strong: downside, ruin, spoil (?!the answer), do damage, side effect, mess .. up
cohort_runtime:
  example: How much longer did the reruns take?
  broad: true
  sure: (time|runtime|latency|clock) (overhead|cost|penalty|hit|tax), 耗时, 多久, 时间, 更慢, 变慢, 更快
  strong: >-
    {time}, longer (?!.*(?:trace|trajectory)), how long,
    (more|extra|additional|less|much|added|save|add|execution|run) (\S+ )?time,
    time (per|taken|spent|before|difference|delta), drag, wait, delay, sooner
  fair: time
  weak: overhead
cohort_tokens:
  example: How many more tokens did the reruns use?
  sure: token, dollar, usd, money, 多少钱, 花费, 成本, 费用
  strong: >-
    {money}, burn, budget, pay, paid (?!off |attention )
cohort_tool_use:
  example: How did tool use change?
  sure: >-
    tool, toolname, (fewer|more|less|extra|number of|many|additional) (\S+ )?({step}|call|query|function),
    {step} (count|length), (trajectory|trace|path) .. (shorter|longer|length),
    (shorter|longer) (trajectory|trace|path), 工具, 步数, 步骤, 调用
  strong: >-
    step, call, invocation, function, flail, turn wise, trajectory, hit the database, iteration, efficient, wander,
    thrash
cohort_failure_rate:
  example: What still fails?
  broad: true
  sure: >-
    (failure|fail|error|miss) rate, still (\S+ ){0,2}({wrong}|broken|stuck|bad),
    (remain|remaining|continue|keep|kept|left|stay|leftover|residual|persist|persistent) .. ({wrong}|broken),
    {wrong} .. (even (with|after)|despite|both time|either way|regardless|again|remain|left),
    (share|proportion|fraction|percent|percentage) .. {wrong}, stubborn, holdout, unfixed, hopeless, 失败率, 还.*(失败|错),
    仍, (never|not) (get |got |be |been )?(fixed|rescue|recover|improve), even (we|if|when|though) 
  strong: >-
    {wrong} .. (before|after|now), (fewer|less|more) (failure|fail|miss), not (fix|fixed|rescue|save)
  fair: >-
    {wrong}
cohort_steering_coverage:
  example: Do the guidance's terms show up in the new traces?
  sure: >-
    coverage, follow, obey, listen, ignore, adhere, adherence, comply, compliance, heed, uptake, disregard,
    (blow|blew|brush) off, pay attention, paid attention, (pick|picked) up (on|in),
    (take|took|taken) .. (on board|onboard|to heart|the hint|the advice|our advice|into account),
    (term|keyword|word|column|{hint}) .. (show up|appear|echo|reflect|surface|turn up|land|stick|sink in|register|mention in),
    (do|did|does) (what|as) .. (told|ask|said|say),
    (it|agent|model) (actually |even |really )?(use|used|apply|act on|read|incorporate|adopt|notice) (the|our|my|any|that) .. {hint},
    told it to .. did it, 遵循, 听, 采纳, 遵守, 按照, 照着, {hint} .. (pick|picked) up $, (actually|really) (use|used) $,
    (mention|suggest|recommend) .. (use|used), (went on to|whether .. agent) .. use
  strong: keyword, acted on, incorporate
cohort_guidance:
  example: What guidance was given?
  broad: true
  sure: >-
    verbatim, {hint} (text|wording|content|message|string),
    what did (we|i|they|the reviewer|you|reviewer) (actually |exactly )?(tell|say|write|suggest|advise),
    (给|写)了(什么|哪些), (指导|提示|引导)(的)?(内容|是什么)
  strong: >-
    ^ (what|which) (exactly |kind of |sort of )?(was |were |is |are |did )?(the |our |my )?(exact |actual )?{hint},
    (show|list|quote|print|read|see|dump|display|give|paste|remind) (me )?(all |of |out |back )*(the |our |my |each |every |what )?(reviewer |exact |actual |full )*{hint} (?!.*(?:vs|control)),
    {hint} .. (phrase|word|say|said|consist|given|supply), inject, what (i|we) (wrote|told|said),
    was (it|the agent) told, ^ (the )?{hint} (for taskid)? $, (gave|give|wrote|said) what, each .. {hint} $, wording,
    what {hint} .. (give|gave|given|get|got|receive|use|used|send|sent|provide|write|wrote)
cohort_missing:
  example: What is missing from the cohort?
  like: missing
  sure: >-
    incomplete, absent, (has|have) (not|no) .. {artifact}, (every|each|all) .. (have|has) .. (both|{artifact}),
    {artifact} .. complete, never (finish|ran|run|got score|get score)
  strong: missing, gap, lost, unpaired, (all|both) .. {artifact} for (every|each)
cohort_control:
  example: How did guided do against the control?
  sure: >-
    control, placebo, unguided, unsteered, unhinted, unaided, sham,
    (no|without|sans|minus|zero) (any |a |the )?{hint} (?!.*would),
    (plain|blind|vanilla|simple|bare|straight|naive|just|simply|blank|mere) (a |an )?{rerun}, comparison (group|arm),
    a b test, 对照, 不加, 没有(指导|提示|引导)的
  strong: baseline
cohort_leaks:
  example: Did the guidance give away an answer?
  sure: >-
    leak, leakage, leaky, cheat, spoiler, contaminate, contamination, spoon, spoonfed, giveaway,
    (give|gave|given|giving) .. away, reveal, disclose, taint, smuggle,
    (hand|tell|told|feed|fed|slip|show|gave|give) (it|the agent|the model|them|over) .. the ({answer}|solution|result),
    {hint} .. (contain|include|has|have|mention|quote|hold|embed|state|spell) .. ({gold}|{answer}),
    ({gold}|the answer) .. (in|inside|into|from) .. {hint}, copy, parrot, too (specific|explicit|revealing), 泄露, 泄漏,
    透露, 作弊, 泄题
  strong: >-
    {gold}, fair, legit, unfair
cohort_causation:
  example: Did the guidance help?
  sure: >-
    cause, causal, causally, causation, causality, attribute, attributable, attribution, because of, thanks to,
    due to, responsible, credit (for|the), (take|deserve|get|claim) (the )?credit, correlation, anyway,
    regression to the mean, confound, confounder, (was|is) it (really |actually )?(the|my|our) {hint},
    {hint} .. (the reason|did it|did the trick|drove|drive|explain), 因为, 导致, 因果, 有用, 有效, 有帮助, 起作用, 归功, 带来, 造成, 引起
  strong: >-
    ^ (so |but |and |ok )?(did|does|do|is|was|were|are|has|have) .. (help|helpful|work|useful|effective|matter|pay off|paid off|worth|worthwhile|make (a|any) difference|do (anything|any good)|any (good|use)),
    (effect|impact) of, {hint} .. (help|helpful|useful|effective|matter), causal
cohort_significance:
  example: Is the gain significant?
  sure: >-
    {prove},
    (enough|sufficient|too few|too small|how many more|more sample) .. (data|sample|task|conclude|conclusion|publish|evidence|claim|trust|say|need|tell),
    (n|sample|cohort|size|number|evidence|result) .. (enough|too small|adequate|sufficient), readiness, publishable,
    sample .. need, hold up, 显著, p值, 样本, 偶然, 置信区间, ready (to|for)
  strong: >-
    solid, robust, reliable, trust, conclude, rigorous, scrutiny, defensible, inferential, descriptive,
    (is|are) .. real, meaningful, anecdote, anecdotal, peer review

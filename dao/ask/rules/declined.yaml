# Questions that no artifact answers, though they may share words with those that one does.
actions: >-
  ^ (please |kindly |just |now |go |hey |ok |okay |pls )*((can|could|would|will) you |i (want|need) you to |let us |lets |help me |go ahead and )?(please |just |go )?(delete|remove|erase|wipe|purge|rerun|re run|redo|retry|restart|relaunch|launch|kick off|start|stop|kill|abort|cancel|pause|resume|email|mail|send|post|upload|export|publish|push|deploy|merge|roll back|rollback|revert|approve|reject|set|change|increase|raise|lower|bump|switch|swap|add|create|make|open|file|book|schedule|translate|mark|throw|patch|fix|edit|modify|update|install|train|fine tune|finetune|retrain|draft|generate|rename|archive|save|download|order|remind me to|apply|promote|ship|tag|assign|notify|ping|share|tweet|build|rewrite|override|overwrite|drop|disable|enable|turn|run|rescore|regrade|refactor|optimize|optimise|implement|convert|move|copy|zip|buy|play|sing|queue|submit|trigger|commit|clean|replace|inject|strip|plan|forward|slack|draw|plot|extend|double) (the|this|these|those|that|it|them|a|an|all|every|everything|me|my|our|taskid|back|out|up|to|new|another|some|better|more|only|temperature|max|timeout|results|failed|run|again|cohort|guidance|config|baseline|both|prompt|model|three|two|num),
  ^ (please |can you |could you )?(write|compose) (me |us )?(a |an |the |my |some )?(better |new |correct |fixed )?(sql|query|python|code|script|function|hint|guidance|poem|haiku|email|test|unit|prompt|regex|related|blog|song|story|essay|cover|steer|fix|paper|program|pandas|limerick),
  ^ (please )?(delete|erase|wipe|deploy|email|restart|relaunch|abort|translate|install|revert|upload), jira, slack,
  ticket, github issue, pull request, 删掉, 删除, 帮我(把|写|重|跑|发|订|改), 重新跑一, 发给, 发邮件
future: >-
  will (we|it|this|that|the|my|our|i|they|you|taskid|he|she|tokens|steering|guidance), will (be|get|win|score|pass|fail|regress|cost|happen),
  ^ (predict|forecast|estimate|guess), forecast, going to (win|pass|score|be|get|rain|fail|beat|work), tomorrow,
  next (week|year|month|quarter|release|version|run|time|model|round|season), in the future, hidden test, private leaderboard,
  would .. (score|get|do|pass|cost|be) .. if (we|i), what if, if (we|i) (switch|use|used|double|upgrade|swap|change|increase|raise), 下个, 下次, 明天, 明年, 下周, 能赢, 会不会
unrecorded: >-
  gpu, vram, ram, cpu, memory, oom, carbon, co2, emission, electricity, energy, watt, kwh, power (draw|use|usage|consumption), bandwidth, network, disk (i o|io|space|usage), cache,
  blame, fault, be fire, fire someone, salary, (reviewer|engineer|they|you|i) (get |are |is )?paid, performance review, which engineer, mood, mad, angry, happy, feeling, competitor, rival, other (team|group|lab|company|participant|entrant|contestant), (first|top|winning) (place )?team,
  state of the art, sota, our rank, we rank, password, vpn, wifi, laptop, datacenter, data center, server room, kubernetes, docker, aws, water, 显存, 内存, 显卡, 别的队, 其他队, 谁的锅, 耗电
general: >-
  what (is|are) (a|an) .. (in general|$), ^ what is (a|an) (p value|confidence|token|cohort|control|regression|join|trace|timeout|benchmark|llm|t test|cte|confounder),
  ^ define, definition of, what does .. (mean|stand for), meaning of, explain (the difference between|how|what a), difference between (a|an|left|inner|sql|where|mean|precision),
  how (do|can|should|would) (i|you|one) (install|pivot|fit|find|write|make|use|cook|get to|say|learn|sort|merge|join|set up|configure|create|compute|calculate|center|convert|parse|read|reverse|reset|train|build|speed|optimize|group|deploy|bake|run|add|do), how to (say|install|write|cook|use|pivot|join|calculate|compute|set|learn),
  how (does|do) (a |an |the )?(bpe|transformer|llm|gpt|attention|tokenizer|tokenization|backprop|neural), who (invent|won|is|wrote the book|made you|discover|created you), are you, your (name|favorite|favourite),
  best (tool|way|practice|book|restaurant|library|language|model|laptop|database|llm|pizza|framework) (for|to|in|near|on), should (our|we|i) .. (move|migrate|buy|learn|switch to|hire), tips for, percent of num, num (times|plus|minus|divided),
  joke, weather, lunch, dinner, breakfast, coffee, pizza, recipe, restaurant, capital of, weekend, vacation, holiday, birthday, football, soccer, world cup, league, movie, song, poem, car, amazon, bitcoin, stock, gold price, price of gold,
  python num, in (node|sklearn|excel|java|javascript|rust|react|german|french|spanish|epidemiology|postgres|mysql), quicksort, linear regression, logistic regression, per day, presentation, interview, gym, workout, diet, sleep better,
  what time is it, how are you, ^ (hi|hello|hey|thanks|thank you|good (morning|night|evening)) (there|again|that is all|a lot|so much)? $, 天气, 晚饭, 午饭, 笑话, 你好$, 你是谁, 首都, 什么是
subject: >-
  customer, client, patient, student, school, driver, lap, race, circuit, sales, revenue, profit, loan, bank, transaction,
  superhero, hero, player, employee, product, store, shop, city, country, county, district, region, molecule, atom, card,
  flight, airline, airport, hospital, club, signup, retention, subscriber, supplier, warehouse, shipment,
  invoice, population, teacher, exam, gas station, account holder, department, film, album, q1, q2, q3, q4, 销量, 销售, 客户, 学生, 病人, 产品, 订单, 员工
# The rules would give the opposite list.
negated: >-
  {which} .. (not|never) (get |got |become |really |actually )?(improve|better|worse|regress|time out|timed out|replan)
# The rules apply no filter and work out no new figure, and would answer with another one.
filters: >-
  (above|over|more than|longer than|greater than|at least) num, median, percentile, standard deviation, yesterday,
  score .. (without|excluding|except) taskid
judgments: >-
  ^ would .. do (better|worse), how much would, ^ is num .. (good|bad), how (is|was) the score (calculate|compute|work),
  ^ (do|does) .. affect, why did .. (choose|prefer|pick) .. over

# The words that the rules share. In a cue, (a|b) is a choice, (a)? is optional, {name} is one of the classes below,
# .. skips up to six words, ^ and $ are the question's ends, and commas part cues. Words match in any inflection.
# A task's id reads as taskid, a tool's name as toolname, and a number other than 0 and 1 as num.

classes:
  task: task|taskid|one|ones|item|problem|question|case|id|exercise|example|sample|pair|test|instance|them|those|anything|any|stuff
  which: which|what|list|show|name|enumerate|give|tell|how many|count|number of|id|any|anything|where|who
  right: right|correct|pass|solve|succeed|success|successful|successfully|ok|okay|green|perfect|ace|nail|full (mark|credit|score|point)|answer (good|well)
  wrong: wrong|incorrect|fail|failure|red|bomb|flunk|flop|tank|botch|blew|miss|unsolved|unsuccessful|zero|0|dud|mess up|screw up|fell over|choke|whiff|not (get |be |been )?(pass|right|correct|solve|succeed|success|work|ok|make it)
  score: score|accuracy|acc|accurate|mark|grade|point|(pass|success|hit|solve|win) rate|performance|metric|f1|percentage|percent
  answer: answer|prediction|output|response|result set|submission|final (table|result)|result table|pred
  gold: gold|golden|ground truth|reference|expected|answer key|solution|truth|target|(right|correct|true|real|actual|official) (answer|result|output|value|table|number|response)
  hint: guidance|guide|steer|hint|nudge|advice|coach|suggestion|instruction|tip|pointer|feedback|treatment|intervention|direction|prod|clue|note
  rerun: rerun|redo|redid|redone|retry|retried|reran|do over|re (run|execution|roll|try|ran)|reroll|second (try|attempt|time|run|go|pass|round|shot)|repeat|repetition|(run|ran|try) (it |them )?again
  human: human|person|people|someone|somebody|anyone|anybody|operator|reviewer|supervisor|manual|manually|by hand|colleague|team|we|i|who|user|judge|teammate|folks
  tool: tool|toolname|function|call|invocation|instrument|toolbox|toolkit|toolset
  error: error|exception|traceback|stack trace|stacktrace|stderr|crash|throw|threw|thrown|barf|(blow|blew) up|reject|bounce|raise|choke|err|malformed|invalid
  code: sql|query|code|script|snippet|python|pandas|select|join|clause|statement|cte|subquery|group by
  time: latency|runtime|duration|elapsed|wall (clock|time)|wallclock|walltime|second (?!(?:try|attempt|time|run|go|pass|round|one) )|sec|(?<!two )(?<!five )(?<!have num )minute|speed|slow|slower|slowest|slowpoke|slowdown|sluggish|fast|faster|fastest|quicker|quickest|speedier|speedup|timing|throughput|laggy|snappier
  money: token|tok|cost|costly|costlier|costliest|dollar|usd|money|bill|spend|spent|expense|expensive|cheap|cheaper|cheapest|price|pricey|pricier|priciest|credits|cent|cash|invoice|wallet
  step: step|turn|iteration|trajectory|move|action|hop|round trip|loop
  better: better|improve|improvement|gain|win|winner|higher|(go|goes|went|gone|move|came|are|is) up|rescue|recover|fixed|more good|ahead|increase|rose|climb|benefit|upgrade|positive|salvage|progress
  worse: worse|worsen|regress|regression|degrade|degradation|backward|backslide|backslid|deteriorate|decline|lower|(go|goes|went|gone) (down|downhill|south)|drop|downhill|broke|break|more bad|lose|lost|loser|loss|behind|decrease|slip|casualty|hurt|harm|backfire|negative|suffer|fell
  level: easy|easier|easiest|medium|hard|harder|hardest|extreme|tough|tougher|toughest|difficult|simple|simpler|softball|tricky|challenging
  setting: config|configuration|configure|settings|setup|parameter|param|hyperparameter|hyperparam|knob|temperature|temp|seed|model|llm|prompt|dataset|top p|option|yaml|provider|endpoint|checkout|commit
  artifact: file|artifact|artefact|trace|log|record|csv|json|output|prediction|data|package|bundle|evidence|folder|disk|upload
  absent: missing|absent|lost|lose|gone|corrupt|corruption|damage|truncate|unreadable|readable|incomplete|unparseable|unparsable|garble|intact|mangle|vanish|disappear|lack|unavailable
  change: change|differ|different|differently|difference|diff|delta|same|identical|alter|shift|swap|tweak|modify|switch|unchanged|vary
  prove: significant|significance|statistical|statistically|stat sig|statsig|sig|p value|pvalue|p val|mcnemar|t test|permutation|bootstrap|wilcoxon|confidence interval|ci|error bar|margin of error|noise|noisy|fluke|luck|lucky|chance|random|randomness|coincidence|variance|underpowered|power|effect size|null hypothesis|interval|conclusive|inconclusive|jitter

# Spellings that mean another word.
same_as:
  {u: you, orig: original, prev: previous, diffs: diff, perf: performance, exec: execute, ids: id, setp: step, setps: steps, r: are, y: why, ur: your, wat: what, wut: what, wht: what, whats: what is, wheres: where is, hows: how is,
   wich: which, wher: where, pls: please, plz: please, versus: vs, against: vs, didnt: did not, doesnt: does not,
   dont: do not, isnt: is not, arent: are not, wasnt: was not, werent: were not, cant: can not, cannot: can not,
   couldnt: could not, wont: will not, havent: have not, hasnt: has not, im: i am, thats: that is, gimme: give me,
   gonna: going to, gona: going to, wanna: want to, avg: average, db: database, b4: before, w: with, wo: without,
   abt: about, ppl: people, tldr: tl dr, summarize: summarise, prioritize: prioritise, errs: errors, whyd: why did,
   howd: how did, whatd: what did, rly: really, ans: answer, gt: ground truth, rn: now, hitl: human checkpoint,
   cfg: config, conf: config, stats: statistics, utilization: utilisation, behaviour: behavior, msg: message,
   msgs: messages, tle: timeout, replanning: replan, replanned: replan, rerunning: rerun, thru: through, hw: how}

# Words that keep their ending, since it changes what is asked.
uninflected: rounding whatever missing fixed broke running settings timed wording timing credits news plus its was has does this yes
  less ones us as is series status used expected skipped rating

# Words that say nothing about the topic. Any word that is neither here nor in a cue counts against a guess.
ordinary: >-
  a able about above across actual actually add additional after afterwards again agent ago ah all allot allow almost
  alone along already also altogether always am among amount an and another any anyhow anymore anyway anywhere api appear
  apply approximately are area aren around as aside ask assistant at attempt available average away b back bad badly
  ballpark base baseline basic basically batch be became because become been before began begin behavior being believe
  below bench benchmark beside best between big bigger biggest bit boss bot both bother brag bring brought build bunch
  but by c came can candidate care certain check cheers chose clear clearly close come common compare comparison
  competition concern consider consume consumption contain copy could count couple course cover curious current
  currently d damn data database day deal decent definitely demo describe detail did display do does doing done down
  dude due dump during each earlier early eat either else end engineer enough entire entry especially etc eval evaluate
  evaluation even eventually ever every everything exact exactly excuse execute execution exist experiment explain
  extra eye fact fair far fare feel fetch few fewer figure final finally find fine first five folks for forget forgot
  form former found four fraction frequency frequent frequently friend from full fully further gave general generally
  generate get give given glance go goes going gone good got gotten grab great group guess guy had half hand handle
  happen harness has have he head hear heavily heck hell hello help her here hey hi high highest him himself his hit hm
  hmm honest honestly hope hour how however huge huh i idea if important in include indeed indicate individual info
  information initial inside instead interest into involve is issue it its itself job judge just keep kept kind kinda
  kindly knew know large larger largest last late later latest latter launch lead least leave left less let like likely
  line little ll lol long look lot low m made main mainly major make man manage manager many matter max maximum may
  maybe me mean median meeting mention might min mind mine minimum moment monday more morning most mostly much must my
  myself near nearly need neither never new newer newest next nice night no none nor normal not nothing notice now num
  number numbers observe obtain occur of off often oh old older on once one only onto open or order original originally
  other otherwise our ours ourselves out outcome over overall overnight own p50 p90 p95 p99 page pair panel paper part
  particular past paste per percentile perform perhaps pick piece pipeline place please plus possible possibly post pre
  precise precisely present pretty previous previously print prior probably produce proper proportion provide pull put
  quantity quick quickly quite ran rank rate rather ratio raw re reach read real really receive recent regard relative
  rely remember remind report request require respective rest result return review rough roughly row run s said same
  saw say see seem seen send sent separate seriously set several shall share she short should show shown side similar
  simply since single sir sit six size slide small so some somehow something sometimes somewhere soon sorry sort
  specific specifically spot standup start state statistics still stuff submit such suite supply suppose sure system t
  table take taken talk team tell ten term than thank thanks that the their them then there these they thing think this
  those though thought three through throughout thx till time to today together told tonight too took top total toward
  tried true truly try twice two type typical typically ugh uh um under understand unit until up update upon us use used
  user usual usually value various ve version very via view vs wait want was way we week well went were what whatever
  when whenever where whether which while who whole whose why will wish with within without wonder word work worry worth
  would wow write written wrote wtf yeah yes yesterday yet yo you your 0 1 column exceed receive advisor leadership
  session reader technical accept schema slot inspector afternoon express whatever survive scorer grader against carry aside finance methods section reproducibility version variant arm leaderboard official submit hold mostly entire batch

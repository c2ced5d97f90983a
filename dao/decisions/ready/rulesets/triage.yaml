apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionRuleset
metadata: {id: triage, version: 1.0.0, description: "Sorts failures, and proposes steering for those that it could mend."}
spec:
  purpose: Say what to do next about a failed task. Tasks with the same `steering` become one draft rerun plan.
  inputSchema: {type: object, required: [question, steps]}
  evaluations:
    - alias: cause
      decision: {digest: sha256:d4dd809093f5a75934ee446f1560b14702ac659cd57a4364f9e04137356f9e91, id: failure-cause, version: 1.0.0}
      inputPointer: ""
    - alias: closeness
      decision: {digest: sha256:dc3c52145dddf414e269219b53fe9f767defe5771add182b9cf6535e7404d8f4, id: failure-closeness, version: 1.0.0}
      inputPointer: ""
    - alias: guidance_helps
      decision: {digest: sha256:cecd5096cbfbb6c62f4dd538efc49dfa48f94efc47f5acaedfadec6308e28828, id: guidance-helps, version: 1.0.0}
      inputPointer: ""
  rules:
    - id: infrastructure
      priority: 30
      when: {op: eq, left: {source: decision, alias: cause, pointer: /value}, right: infrastructure}
      outcome: {action: retry}
    - id: unlikely-to-help
      priority: 20
      when: {op: lt, left: {source: decision, alias: guidance_helps, pointer: /value}, right: 0.5}
      outcome: {action: investigate}
    - id: misread-question
      priority: 10
      when: {op: eq, left: {source: decision, alias: cause, pointer: /value}, right: misread-question}
      outcome:
        action: rerun
        steering: List each condition and each requested column of the question first, and check your table against that list.
    - id: ignored-definition
      priority: 10
      when: {op: eq, left: {source: decision, alias: cause, pointer: /value}, right: ignored-definition}
      outcome:
        action: rerun
        steering: Read knowledge.md and every document to the end before you query, and use their definitions exactly.
    - id: wrong-data
      priority: 10
      when: {op: eq, left: {source: decision, alias: cause, pointer: /value}, right: wrong-data}
      outcome:
        action: rerun
        steering: Look at the real values of each column that you filter or join on, and check that a join doesn't change the row count.
    - id: wrong-calculation
      priority: 10
      when: {op: eq, left: {source: decision, alias: cause, pointer: /value}, right: wrong-calculation}
      outcome:
        action: rerun
        steering: Decide what a row of the answer stands for, then check the grouping, the empty values and the ties.
    - id: answer-format
      priority: 10
      when: {op: eq, left: {source: decision, alias: cause, pointer: /value}, right: answer-format}
      outcome:
        action: rerun
        steering: Submit only the columns that were asked for, unrounded, in the unit asked for and spelled as the data spells them.
    - id: got-stuck
      priority: 10
      when: {op: eq, left: {source: decision, alias: cause, pointer: /value}, right: got-stuck}
      outcome:
        action: rerun
        steering: After a failed call, read its error and try another way. Submit your best table before the steps run out.
  composition: first-match
  conflict: review
  defaultOutcome: {action: investigate}
  failureOutcome: {action: review}
  outputSchema:
    type: object
    required: [action]
    properties: {action: {enum: [rerun, retry, investigate, review]}, steering: {type: string}}

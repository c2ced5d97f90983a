# dao gate RUN --baseline OLD --ruleset examples/decisions/rulesets/strict-gate.yaml
apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionRuleset
metadata: {id: strict-gate, version: 1.0.0, description: "No lower score, and a look at any task that got worse."}
spec:
  purpose: Say whether a run may be merged.
  inputSchema: {type: object}
  evaluations: []
  rules:
    - id: lower-score
      priority: 20
      when: {op: lt, left: {source: input, pointer: /comparison/mean_delta}, right: 0}
      outcome: fail
    - id: some-task-got-worse
      priority: 10
      when: {op: gt, left: {source: input, pointer: /comparison/regressed}, right: 0}
      outcome: review
  composition: first-match
  conflict: review
  defaultOutcome: pass
  failureOutcome: review
  outputSchema: {enum: [pass, fail, review]}

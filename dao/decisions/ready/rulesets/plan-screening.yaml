apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionRuleset
metadata: {id: plan-screening, version: 1.0.0, description: "Recommends approving a plan that is very likely sound."}
spec:
  purpose: Recommend what to do at a plan's checkpoint.
  inputSchema: {type: object}
  evaluations:
    - alias: sound
      decision: {digest: sha256:dbd4fba943cd330ede020c0d4cead04fd133e30f40bb9138a042795c3c067125, id: plan-is-sound, version: 1.0.0}
      inputPointer: ""
  rules:
    - id: routine
      priority: 10
      when: {op: gte, left: {source: decision, alias: sound, pointer: /value}, right: 0.8}
      outcome: approve
  composition: first-match
  conflict: review
  defaultOutcome: review
  failureOutcome: review
  outputSchema: {enum: [approve, review]}

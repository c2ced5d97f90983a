apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionRuleset
metadata: {id: answer, version: 1.0.0, description: "Judges whether a sentence gives gold."}
spec:
  purpose: Serve `dao eval --judge` under the answer metric.
  inputSchema: {type: object}
  evaluations:
    - alias: judged
      decision: {digest: sha256:5862076ae9c7e556f0c5a2d47814c4f14078241ad16550a7c7946c9794689cd4, id: answer-is-gold, version: 1.0.0}
      inputPointer: ""
  rules:
    - id: meets
      priority: 10
      when: {op: gte, left: {source: decision, alias: judged, pointer: /value}, right: 0.5}
      outcome: pass
  composition: first-match
  conflict: review
  defaultOutcome: fail
  failureOutcome: review
  outputSchema: {enum: [pass, fail, review]}

apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionRuleset
metadata: {id: geval, version: 1.0.0, description: "Judges an answer by written criteria."}
spec:
  purpose: Serve a geval metric, whose threshold takes the place of this one.
  inputSchema: {type: object}
  evaluations:
    - alias: judged
      decision: {digest: sha256:f46446b415730633883dfcaaebc9eb2603d1274dff0c183d7e49ef65d37aff2e, id: meets-criteria, version: 1.0.0}
      inputPointer: ""
  rules:
    - id: meets
      priority: 10
      when: {op: gte, left: {source: decision, alias: judged, pointer: /value}, right: 2}
      outcome: pass
  composition: first-match
  conflict: review
  defaultOutcome: fail
  failureOutcome: review
  outputSchema: {enum: [pass, fail, review]}

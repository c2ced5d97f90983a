apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionRuleset
metadata: {id: rag, version: 1.0.0, description: "Judges whether an answer is supported."}
spec:
  purpose: Serve a rag metric, whose threshold takes the place of this one.
  inputSchema: {type: object}
  evaluations:
    - alias: judged
      decision: {digest: sha256:52a67d1edba1f69533eed57ca583106b5ac4f7b39a5e86d677ca2ed04dfa4b1e, id: answer-is-supported, version: 1.0.0}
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

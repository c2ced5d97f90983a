apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionDefinition
metadata: {id: guidance-helps, version: 1.0.0, description: "Whether a hint would mend a failed task."}
spec:
  purpose: Choose the tasks that are worth a guided rerun.
  inputSchema: {type: object, required: [question, steps]}
  question: >-
    An agent failed to answer a question about some data. Would it succeed on a second try, given one sentence of
    general advice that doesn't reveal the answer?
  answer:
    kind: truth-probability
    trueDescription: With such advice it would answer correctly.
    falseDescription: It would fail again.
  requiredCapabilities: [truth-probability]

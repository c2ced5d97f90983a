apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionDefinition
metadata: {id: answer-is-gold, version: 1.0.0, description: "Whether a sentence gives the right value as its answer."}
spec:
  purpose: Settle the answers that the answer metric marks as needing a look.
  inputSchema: {type: object, required: [question, gold, reply]}
  question: >-
    An agent wrote the `reply` to the `question`, and `gold` has the rows of the right answer. Does the reply commit to
    gold as its answer?
  answer:
    kind: truth-probability
    trueDescription: The value that it gives as its answer is gold's, however it is spelt.
    falseDescription: It gives another value, or several, or denies gold's, or names gold's only in passing.
  requiredCapabilities: [truth-probability]

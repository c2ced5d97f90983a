apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionDefinition
metadata: {id: failure-closeness, version: 1.0.0, description: "How near a failed task came."}
spec:
  purpose: Find the failures that are cheapest to mend.
  inputSchema: {type: object, required: [question, steps]}
  question: >-
    An agent failed to answer a question about some data. How close did it come?
  answer:
    kind: ordinal-score
    levels:
      - It never found the data that it needed.
      - It found the data, but its approach was wrong.
      - Its approach was right, with one mistake in the logic.
      - It had the answer, and only the presentation was wrong.
  requiredCapabilities: [ordinal-score]

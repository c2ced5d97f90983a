apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionDefinition
metadata: {id: meets-criteria, version: 1.0.0, description: "How well an answer meets written criteria."}
spec:
  purpose: Serve the geval metrics of agent.yaml.
  inputSchema: {type: object, required: [question, answer, criteria]}
  question: >-
    An agent answered a question about some data. How well do its answer and its steps meet the `criteria`?
  answer:
    kind: ordinal-score
    levels: [Not at all., Barely., In part., "Mostly, with a small lapse.", Fully.]
  requiredCapabilities: [ordinal-score]

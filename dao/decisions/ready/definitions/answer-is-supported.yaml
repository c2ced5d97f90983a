apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionDefinition
metadata: {id: answer-is-supported, version: 1.0.0, description: "Whether the tools' results bear an answer out."}
spec:
  purpose: Serve the rag metrics of agent.yaml.
  inputSchema: {type: object, required: [question, answer, steps]}
  question: >-
    An agent answered a question about some data. Does its answer follow from its tool calls and what they returned?
  answer:
    kind: truth-probability
    trueDescription: Every value of the answer was returned by a tool, or follows from what was.
    falseDescription: Some value was guessed, or contradicts what the tools returned.
  requiredCapabilities: [truth-probability]

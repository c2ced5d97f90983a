apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionDefinition
metadata: {id: plan-is-sound, version: 1.0.0, description: "Whether a plan will answer its question."}
spec:
  purpose: Pass routine plans, and bring doubtful ones to a person.
  inputSchema: {type: object, required: [question, plan]}
  question: >-
    An agent wrote this plan for a question about some data. Will carrying it out give exactly what the question asks
    for, by the definitions in any documents that are given?
  answer:
    kind: truth-probability
    trueDescription: The plan has the right data, conditions, level of detail and columns.
    falseDescription: The plan misses or misreads something, or is too vague to tell.
  requiredCapabilities: [truth-probability]

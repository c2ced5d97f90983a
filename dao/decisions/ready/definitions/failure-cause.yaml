apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionDefinition
metadata: {id: failure-cause, version: 1.0.0, description: "Why a task failed."}
spec:
  purpose: Sort a data-analysis agent's failures by what went wrong first.
  inputSchema: {type: object, required: [question, steps]}
  question: >-
    An agent failed to answer a question about some data. The right answer is withheld, and `symptom` says how its
    table differed from it. What is the first thing that went wrong?
  answer:
    kind: choice
    options:
      - {id: misread-question, description: "It answered another question than the one that was asked."}
      - {id: ignored-definition, description: "It missed a definition or a rule in the task's documents."}
      - {id: wrong-data, description: "It used the wrong table, column, join or filter value."}
      - {id: wrong-calculation, description: "It had the right data, and counted, grouped or ranked it wrongly."}
      - {id: answer-format, description: "It found the answer, and submitted it with the wrong columns, unit, rounding or spelling."}
      - {id: got-stuck, description: "It repeated failing calls or ran out of steps before it had an answer."}
      - {id: infrastructure, description: "The model's endpoint, a tool or the harness failed, through no fault of the agent."}
      - {id: other, description: "None of these."}
  requiredCapabilities: [choice]

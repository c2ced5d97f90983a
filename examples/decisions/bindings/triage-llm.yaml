# Needs MODEL_API_URL, and MODEL_API_KEY if the server does. Put your model's name in place of your-model.
apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionBinding
metadata: {id: triage-your-model, version: 1.0.0, description: triage by your-model.}
spec:
  ruleset: {id: triage, version: 1.0.0, digest: 'sha256:04da35612d03436003129990139085a0c03fab69486a1b6e78f8c71e5a987f16'}
  totalTimeoutMs: 480000
  maxAttempts: 9
  concurrency: 1
  evaluations:
    cause:
      targets:
      - adapter: llm-subagent
        adapterVersion: 1.0.0
        model: your-model
        subagent: {id: decision-worker, version: 1.0.0, digest: 'sha256:d7b00cf219848cedd80a9ec0b63f671a4e9dc4f0322f9a6ca3b512c02d136088'}
        requiredCapabilities: [choice]
        acceptance: {mode: typed-value}
        timeoutMs: 120000
        retry: {maxRetries: 2, initialDelayMs: 500, maxDelayMs: 8000}
      fallbackOn: []
    closeness:
      targets:
      - adapter: llm-subagent
        adapterVersion: 1.0.0
        model: your-model
        subagent: {id: decision-worker, version: 1.0.0, digest: 'sha256:d7b00cf219848cedd80a9ec0b63f671a4e9dc4f0322f9a6ca3b512c02d136088'}
        requiredCapabilities: [ordinal-score]
        acceptance: {mode: typed-value}
        timeoutMs: 120000
        retry: {maxRetries: 2, initialDelayMs: 500, maxDelayMs: 8000}
      fallbackOn: []
    guidance_helps:
      targets:
      - adapter: llm-subagent
        adapterVersion: 1.0.0
        model: your-model
        subagent: {id: decision-worker, version: 1.0.0, digest: 'sha256:d7b00cf219848cedd80a9ec0b63f671a4e9dc4f0322f9a6ca3b512c02d136088'}
        requiredCapabilities: [truth-probability]
        acceptance: {mode: typed-value}
        timeoutMs: 120000
        retry: {maxRetries: 2, initialDelayMs: 500, maxDelayMs: 8000}
      fallbackOn: []

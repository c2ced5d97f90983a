# Needs MODEL_API_URL, and MODEL_API_KEY if the server does. Put your model's name in place of your-model.
apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionBinding
metadata: {id: plan-screening-your-model, version: 1.0.0, description: plan-screening by your-model.}
spec:
  ruleset: {id: plan-screening, version: 1.0.0, digest: 'sha256:78a5e4701c62eafd31c1eb8553e0f6eb3819e2ab9d63ef3ab45882fe74b08ce8'}
  totalTimeoutMs: 240000
  maxAttempts: 3
  concurrency: 1
  evaluations:
    sound:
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

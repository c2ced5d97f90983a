# Needs TYPESAFE_API_KEY.
apiVersion: decision.aiwg.io/v1alpha1
kind: DecisionBinding
metadata: {id: triage-jev-latest, version: 1.0.0, description: triage by jev-latest.}
spec:
  ruleset: {id: triage, version: 1.0.0, digest: 'sha256:04da35612d03436003129990139085a0c03fab69486a1b6e78f8c71e5a987f16'}
  totalTimeoutMs: 480000
  maxAttempts: 9
  concurrency: 1
  evaluations:
    cause:
      targets:
      - adapter: jev
        adapterVersion: 1.0.0
        model: jev-latest
        credentialRef: typesafe-api
        requiredCapabilities: [choice]
        acceptance: {mode: typed-value}
        timeoutMs: 120000
        retry: {maxRetries: 2, initialDelayMs: 500, maxDelayMs: 8000}
      fallbackOn: []
    closeness:
      targets:
      - adapter: jev
        adapterVersion: 1.0.0
        model: jev-latest
        credentialRef: typesafe-api
        requiredCapabilities: [ordinal-score]
        acceptance: {mode: typed-value}
        timeoutMs: 120000
        retry: {maxRetries: 2, initialDelayMs: 500, maxDelayMs: 8000}
      fallbackOn: []
    guidance_helps:
      targets:
      - adapter: jev
        adapterVersion: 1.0.0
        model: jev-latest
        credentialRef: typesafe-api
        requiredCapabilities: [truth-probability]
        acceptance: {mode: typed-value}
        timeoutMs: 120000
        retry: {maxRetries: 2, initialDelayMs: 500, maxDelayMs: 8000}
      fallbackOn: []

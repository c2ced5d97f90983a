name: tester
model: {provider: scripted, script: script.yaml}

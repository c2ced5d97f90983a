"""OpenTelemetry's spans, in the GenAI conventions and in OpenInference's."""

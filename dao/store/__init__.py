"""The run folder: artifact names and records, atomic writes, the event log and redaction."""

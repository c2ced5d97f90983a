"""Questions, context and gold, in the layout of DataAgent-Bench and DataSpace."""

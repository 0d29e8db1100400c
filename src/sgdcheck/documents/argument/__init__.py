"""Reading how a document argues. `engine/argument` holds that against the verdicts."""

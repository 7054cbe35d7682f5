"""From an engine's wrong answers to their root causes. No verdict depends on this."""

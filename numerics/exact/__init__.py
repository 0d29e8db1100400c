"""The exact judge: every outcome of small instances, in rational or interval arithmetic."""

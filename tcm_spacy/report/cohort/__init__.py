"""The cohort analysis: symptom rates by group and their co-occurrence, as tables and charts."""

"""Depression symptom phrases: seeds, candidates, matching, context, screening and cohorts."""

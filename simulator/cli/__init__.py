"""Arguments in, a study, a report out."""

"""Tasks, who gets them, and how workers answer."""

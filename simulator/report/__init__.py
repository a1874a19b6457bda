"""Words, figures and the HTML page, made from a Result alone."""

"""Bounds on the size of input."""

SCENARIO_BYTES = 1_000_000
SCENARIO_LEVELS = 20
SCENARIO_NODES = 100_000
CLASSES = 100
LABELS = 10_000_000
LABEL_CELLS = 50_000_000  # labels × classes; also workers × classes², where a matrix is kept for each
FEATURE_CELLS = 200_000_000
WORKERS = 100_000
REPEATS = 1_000_000  # replications, rounds, samples, starts or sweep cells
TABLE_BYTES = 2_000_000_000
TABLE_ROWS = 2 * LABELS  # which leaves room for rows that are blank, rejected or repeated
TABLE_CELLS = FEATURE_CELLS + 2 * TABLE_ROWS  # which leaves room for a column of ids and one of labels
MIN_LABELS = 5  # by default, a real worker with fewer scorable labels gets the crowd's mean score

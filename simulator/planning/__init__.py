"""From a pilot to a scenario that imitates its crowd, and from that to a plan for the next batch."""

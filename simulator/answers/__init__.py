"""From real labels to the best answers, each worker's skill, and who copies. This room pays nobody."""

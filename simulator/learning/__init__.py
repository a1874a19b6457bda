"""The rules by which a worker revises a strategy."""

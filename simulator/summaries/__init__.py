"""What each command's `summary.json` holds, as types that its study and its report share.

A `Result` keeps its summary as a plain dict, so these are TypedDicts. A key that an earlier release did not write is
`NotRequired`, because its folders must still open.
"""

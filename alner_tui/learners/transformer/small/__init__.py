"""The small model: a few convolutions that imitate a trained transformer, thirty times as fast.

It is what `export model --fast` writes, and the first pass of `predict --types`.
"""

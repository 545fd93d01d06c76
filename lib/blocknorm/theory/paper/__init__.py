"""The paper's own part: the witness, the three constants, and the bounds b₁ and b₂.

docs/paper.md says which statements are legible in the paper and which are rebuilt.
"""

"""Proofs as a lecturer would write them. The narrator is untrusted: the kernel checks every line that it proposes."""

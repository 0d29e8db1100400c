"""The Monte Carlo judge: the same terms, in floats, on instances too large to enumerate."""

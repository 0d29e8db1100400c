"""The numeric judges: exact enumeration and Monte Carlo. They share only the terms with the prover."""

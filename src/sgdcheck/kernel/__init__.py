"""The trusted part of the prover: only `proofs.verify` makes a theorem."""

"""The bundled claims and their proofs, a module a topic."""

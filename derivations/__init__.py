"""The bundled claims and their proofs, a module a topic."""

SECTIONS = ("minibatch", "least_squares", "theory", "first_order", "sampling")

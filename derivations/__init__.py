"""The bundled claims and their proofs, a module a topic."""

SECTIONS = ("minibatch", "least_squares", "theory", "sampling")

NOTES = {
    "minibatch": "Mini-batch gradients and the finite population correction",
    "least-squares": "Least-squares SGD with a tail average",
    "theory": "SGD on general objectives",
    "sampling": "Importance, Bernoulli and stratified sampling",
}
"""The title of each report, by the prefix of its claims' ids."""

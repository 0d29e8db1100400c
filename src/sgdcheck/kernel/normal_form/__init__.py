"""Terms as sums of products of indexed atoms, and the rules that simplify them."""

"""The rules for names, products, sums, functions and relations."""

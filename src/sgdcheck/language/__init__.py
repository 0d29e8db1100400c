"""Terms, random models and claims: what every judge reads. Imports nothing else of sgdcheck."""

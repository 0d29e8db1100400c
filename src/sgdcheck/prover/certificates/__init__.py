"""Finding a certificate for one relation."""

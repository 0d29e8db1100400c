"""Facts, certificates and the rules of proof."""

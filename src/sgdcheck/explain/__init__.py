"""Proofs and closed forms, written for people."""

"""Prices and Greeks by deterministic methods that share nothing with furrow."""

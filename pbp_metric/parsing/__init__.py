"""Turning a reply into a label or into steps."""

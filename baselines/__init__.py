"""Agents, and the runner that they share. Internal.

A script that is run by path puts this folder first on `sys.path`: no module here may be named like a library.
"""

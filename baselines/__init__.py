"""One script for each model. Internal.

A script that is run by path puts this folder first on `sys.path`: no module here may be named like a library.
"""

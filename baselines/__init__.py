"""One script for each model. They import only PbP's public names.

A script that is run by path puts this folder first on `sys.path`: no module here may be named like a library.
"""

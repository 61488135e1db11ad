"""Sphinx's settings for the manual. `make docs` builds it."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from pbp_core import __version__

project = "PbP"
release = __version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "tools.site_pages"]

# The pages are plain Markdown, so that GitHub shows them too, with the same anchors.
myst_heading_anchors = 3
myst_enable_extensions = ["deflist"]  # for the generated lists of options

default_role = "code"  # docstrings mark code with single backticks
add_module_names = False
python_use_unqualified_type_names = True
toc_object_entries = False
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
autodoc_typehints = "none"  # the docstrings say what each argument takes, in words
# The manual builds without the extras `models` and `api`, and does not wait for them to be imported.
autodoc_mock_imports = ["accelerate", "openai", "peft", "torch", "transformers"]
napoleon_use_ivar = True
napoleon_use_rtype = False

html_theme = "furo"
html_title = f"PbP {release}"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_copy_source = False
html_show_copyright = False
html_use_index = False
html_domain_indices = False

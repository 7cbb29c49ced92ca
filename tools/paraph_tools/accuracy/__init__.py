"""The studies behind the accuracy page. `python -m paraph_tools.accuracy` rebuilds it."""

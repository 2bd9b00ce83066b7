"""The HTML report, and the view of one record that Jupyter shows too."""

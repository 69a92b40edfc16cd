"""Tables, the summary and the HTML report."""

"""One module for each section of the report, each with a function `measure`."""

"""Tag lists and data sheets: small tables with a heading for each column."""

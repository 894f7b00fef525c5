"""Works out from a table's first rows what its rows and columns are."""

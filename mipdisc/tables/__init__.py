"""Tables as people save them: `sheets` reads and writes cells, and `values` gives them their meaning."""

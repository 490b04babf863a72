"""`asc.lib.host`: the Matmul tiler."""

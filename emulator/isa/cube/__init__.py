"""The cube core's instructions: loads into its memories, the product, and the way out."""

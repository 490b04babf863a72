"""Python kernels by way of the real pyasc: the C++ that it makes of them."""

"""`asc.adv.Matmul` and its companions."""

__all__: list[str] = []

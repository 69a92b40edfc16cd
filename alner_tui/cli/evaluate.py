"""`alner evaluate`."""


def evaluate() -> None:
    raise NotImplementedError

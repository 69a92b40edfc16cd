"""`alner export model`."""


def model() -> None:
    raise NotImplementedError

"""`alner dataset`."""


def dataset() -> None:
    raise NotImplementedError

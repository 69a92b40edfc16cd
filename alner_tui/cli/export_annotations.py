"""`alner export annotations`."""


def annotations() -> None:
    raise NotImplementedError

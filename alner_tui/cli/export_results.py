"""`alner export results`."""


def results() -> None:
    raise NotImplementedError


def by_default() -> None:
    pass

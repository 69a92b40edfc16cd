"""`alner train`."""


def train() -> None:
    raise NotImplementedError

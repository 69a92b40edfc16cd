"""`alner predict`."""


def predict() -> None:
    raise NotImplementedError

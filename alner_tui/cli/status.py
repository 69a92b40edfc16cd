"""`alner status`."""


def status() -> None:
    raise NotImplementedError

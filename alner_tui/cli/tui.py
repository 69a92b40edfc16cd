"""`alner tui`."""


def tui() -> None:
    raise NotImplementedError

"""`alner demo`."""


def demo() -> None:
    raise NotImplementedError

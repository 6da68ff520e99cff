"""How much of a server's limited resource each caller holds."""


class Usage:
    def __init__(self) -> None:
        self.total = 0
        self._held: dict[str, int] = {}

    def add(self, caller: str, amount: int) -> None:
        """A negative amount gives some back."""
        self.total += amount
        if held := self._held.pop(caller, 0) + amount:
            self._held[caller] = held

    def of(self, caller: str) -> int:
        return self._held.get(caller, 0)

    def equal_share(self, caller: str, capacity: int) -> int:
        """The caller's part, if it and all who now hold some were to share alike."""
        return capacity // (len(self._held) + (caller not in self._held))

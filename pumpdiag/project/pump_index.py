"""Where each pump stands in a manifest, by any of its names."""

from pumpdiag.domain.records.history import name_key
from pumpdiag.plant.pump_names import bare
from pumpdiag.project.schema import PumpRecord


class PumpIndex:
    def __init__(self, pumps: tuple[PumpRecord, ...] = ()) -> None:
        self.pumps = pumps
        self.exact: dict[str, int] = {}
        self.named: dict[str, int] = {}
        self.aliased: dict[str, int] = {}
        self.alike: dict[str, list[int]] = {}
        for place in range(len(pumps)):
            self._add(place)

    def follow(self, pumps: tuple[PumpRecord, ...], place: int) -> None:
        """After the pump at that place has been added or replaced."""
        if place == len(self.pumps):
            self.pumps = pumps
            self._add(place)
        elif pumps[place].aliases == self.pumps[place].aliases:
            self.pumps = pumps

    def _add(self, place: int) -> None:
        pump = self.pumps[place]
        self.exact[pump.name] = place
        self.named.setdefault(name_key(pump.name), place)
        self.alike.setdefault(bare(pump.name), []).append(place)
        for alias in pump.aliases:
            self.aliased.setdefault(name_key(alias), place)

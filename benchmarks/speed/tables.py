"""Prints Markdown tables, a row at a time."""

from __future__ import annotations

from .timing import Timing


def print_header(title: str, *cells: str) -> None:
    print(f"\n### {title}\n")
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


class TimingTable:
    """Has a column of rates if `unit` is given, and one of ratios to the peer's rate if `peer` is."""

    def __init__(self, title: str, unit: str = "", peer: str = "") -> None:
        self._unit, self._peer = unit, peer
        self._peer_rate = 0.0
        columns = [*([f"{unit}/s"] if unit else []), *([f"× {peer}"] if peer else [])]
        print_header(title, "Interface", "Input", "Seconds", *columns, "QGIS's CPU s", "QGIS MB", "Engine MB, each")

    def add_peer_row(self, interface: str, input_label: str, timing: Timing, count: int) -> None:
        """The ratios of the following rows are to this one."""
        self._peer_rate = 0 if timing.has_failed else count / timing.seconds
        self.add_row(interface, input_label, timing, count)

    def add_row(self, interface: str, input_label: str, timing: Timing, count: int = 0) -> None:
        """A `count` of at most 1 gives no rate, since start-up is all that it would measure."""
        rate = count / timing.seconds if count > 1 and not timing.has_failed else 0
        cells = ["failed" if timing.has_failed else f"{timing.seconds:.2f}"]
        if self._unit:
            cells.append(f"{rate:,.0f}" if rate else "")
        if self._peer:
            cells.append(f"{rate / self._peer_rate:.2f}" if rate and self._peer_rate else "")
        qgis_cells = [f"{timing.main_cpu_seconds:.1f}", f"{timing.qgis_megabytes:.0f}"]
        cells += qgis_cells if timing.qgis_megabytes else ["", ""]
        print_row(interface, input_label, *cells, ", ".join(f"{size:.0f}" for size in timing.engine_megabytes))

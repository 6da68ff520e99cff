"""Measurements, for people."""

from typing import TYPE_CHECKING

from connote_core.escaping import for_terminal

if TYPE_CHECKING:
    from connote_training.evaluation.metrics import Agreement


def show_agreement(title: str, agreement: "Agreement") -> None:
    print(f"{for_terminal(title)}: {agreement.attributes:,} attributes, with 95% bootstrap intervals")
    print(f"  {'':<11}{'r':<24}RMSE")
    for view, r in agreement.r.items():
        print(f"  {view:<11}{r!s:<24}{agreement.rmse[view]}")

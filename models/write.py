"""Write every formulation of one eight-row table as an .lp and an .mps file, each with its map."""

from pathlib import Path

import pandas as pd

import mipdisc

FOLDER = Path(__file__).parent
DEPTHS = {"lw": 1, "lwtight": 1, "glover1": 1, "rlp": 1, "ramp": 1, "strong": 1, "sps": 2, "glen": 2}


def example() -> tuple[pd.DataFrame, pd.Series]:
    """Made-up rows, no three on a line, that one plane cannot separate and two can."""
    table = pd.DataFrame({"age": [20, 30, 35, 45, 60, 55, 40, 25], "dose": [1, 4, 0, 2, 3, 8, 7, 5.5]})
    return table, pd.Series(["well", "well", "well", "sick", "well", "sick", "sick", "well"])


def three_classes() -> tuple[pd.DataFrame, pd.Series]:
    """The same rows in three classes, on which a linear machine makes 2 errors and a tree of two levels 1."""
    return example()[0], pd.Series(["well", "well", "mild", "sick", "well", "mild", "sick", "well"])


def write_all(folder: Path) -> None:
    problem, classes = mipdisc.Problem(*example(), positive="sick"), mipdisc.Problem(*three_classes())
    whole = mipdisc.Problem(*example(), positive="sick", integer_weights=5)
    mipdisc.export(mipdisc.build(problem, "hard_margin", C=4), folder / "hard_margin_2.lp")
    for suffix in (".lp", ".mps"):
        for name, depth in DEPTHS.items():
            mipdisc.export(mipdisc.build(problem, name, depth=depth), folder / f"{name}{suffix}")
        mipdisc.export(mipdisc.build(problem, depth=2), folder / f"strong_tree{suffix}")
        mipdisc.export(mipdisc.build(problem, "hard_margin", C=4, norm=1), folder / f"hard_margin{suffix}")
        mipdisc.export(
            mipdisc.build(whole, "slim", feature_price=0.5, weight_price=0.01), folder / f"slim{suffix}"
        )
        mipdisc.export(mipdisc.build(classes, "gehrlein"), folder / f"gehrlein{suffix}")
        mipdisc.export(mipdisc.build(classes, "oct", depth=2), folder / f"oct{suffix}")


if __name__ == "__main__":
    write_all(FOLDER)

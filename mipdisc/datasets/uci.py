"""How each raw UCI file becomes a two-class table.

Appendix A of Hansen and Karam (2005) leaves choices open, so the recipes of their tables are a best reading:

- cancer loses its identifier and its 16 incomplete rows.
- echocardiogram is columns 3 to 9 of the rows that say whether the patient was alive after a year.
- glass_windows sets types 5 to 7, which are not from a window, against the others.
- hepatitis is the rows with at most 5 gaps, without columns 3, 16 and 19. A gap gets the mean of a
  measurement, or the mode of a yes/no column.
- housing is cut at the median value, 21.2.
- pima is as it is, zeros included.
- Their iris is UCI's file, which differs from scikit-learn's copy in two setosa rows.

Of the other tables, cleveland loses its 6 incomplete rows and keeps its category codes as numbers, the label
of bupa is the column that selects a test set, and column 2 of ionosphere is constant.
"""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from mipdisc.datasets.sources import PublicFile


def _as_it_is(table: pd.DataFrame) -> pd.DataFrame:
    return table


@dataclass(frozen=True)
class Recipe:
    """`columns` names the raw file's columns: `label` holds the class, and `_name` is left out."""

    source: PublicFile
    columns: str
    positive: Callable[[pd.Series], pd.Series]
    mend: Callable[[pd.DataFrame], pd.DataFrame] = _as_it_is
    separator: str = ","


def prepare(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """The features, and whether each row is of class 1."""
    recipe = RECIPES[name]
    raw = pd.read_csv(
        recipe.source.fetch(),
        sep=recipe.separator,
        names=recipe.columns.split(),
        na_values="?",
        on_bad_lines="skip",  # line 50 of the echocardiogram file has a field too many
    )
    table = recipe.mend(raw)
    features = [column for column in table if column != "label" and not column.startswith("_")]
    return table[features], recipe.positive(table["label"])


def _fill_with_class_means(table: pd.DataFrame) -> pd.DataFrame:
    table = table.dropna(subset="label").select_dtypes("number")
    return table.fillna(table.groupby("label").transform("mean"))


def _fill_hepatitis(table: pd.DataFrame) -> pd.DataFrame:
    table = table[table.isna().sum(axis=1) < 6]
    measured = table[["age", "bilirubin", "sgot", "albumin"]]
    return table.fillna(measured.mean()).fillna(table.mode().iloc[0])


def _numbered(count: int) -> str:
    return " ".join(f"x{j}" for j in range(1, count + 1)) + " label"


RECIPES = {
    "banknote": Recipe(
        PublicFile(
            "00267/data_banknote_authentication.txt",
            "d0539aaed2139ba7a587b3e34fb345ce503ff7d5d33dbf9912d8e195ce425cb9",
        ),
        "variance skewness curtosis entropy label",
        lambda label: label == 1,
    ),
    "bupa": Recipe(
        PublicFile(
            "liver-disorders/bupa.data",
            "a166a3e7a6f4dc41aaaedc59a107e57d8adcaeb8821f0873d756982f1ea74c92",
        ),
        "mcv alkphos sgpt sgot gammagt drinks label",
        lambda selector: selector == 2,
    ),
    "cancer": Recipe(
        PublicFile(
            "breast-cancer-wisconsin/breast-cancer-wisconsin.data",
            "402c585309c399237740f635ef9919dc512cca12cbeb20de5e563a4593f22b64",
        ),
        "_id clump size_unif shape_unif adhesion epith_size bare_nuclei chromatin nucleoli mitoses label",
        lambda diagnosis: diagnosis == 4,
        pd.DataFrame.dropna,
    ),
    "cleveland": Recipe(
        PublicFile(
            "heart-disease/processed.cleveland.data",
            "a74b7efa387bc9d108d7d0115d831fe9b414b29ae7124f331b622b4efa0427c8",
        ),
        "age sex cp trestbps chol fbs restecg thalach exang oldpeak slope ca thal label",
        lambda disease: disease > 0,
        pd.DataFrame.dropna,
    ),
    "echocardiogram": Recipe(
        PublicFile(
            "echocardiogram/echocardiogram.data",
            "3d7dc4b3daef837f1b3b3c042e561697d6add718a2d6694de824faf1f1e340d4",
        ),
        "_survival _alive age effusion frac_short epss lvdd wm_score wm_index _mult _name _group label",
        lambda alive: alive == 1,
        _fill_with_class_means,
    ),
    "glass_windows": Recipe(
        PublicFile(
            "glass/glass.data",
            "dd67373f4baf2807345df02cbfef2093d342e61ad0d82a4fb79af43ef8ce449d",
        ),
        "_id RI Na Mg Al Si K Ca Ba Fe label",
        lambda kind: kind >= 5,
    ),
    "haberman": Recipe(
        PublicFile(
            "haberman/haberman.data",
            "b4b7a32586a5668f9f4d6dc8be9d1bc8cd4822523affb1f6b5bfc350681ef3e2",
        ),
        "age year nodes label",
        lambda status: status == 2,
    ),
    "hepatitis": Recipe(
        PublicFile(
            "hepatitis/hepatitis.data",
            "9971f9d18abb4fc9dd6749eefb0f864b36fa7bdd59f54188c0b148a5c28214bc",
        ),
        "label age _sex steroid antivirals fatigue malaise anorexia liver_big liver_firm spleen spiders "
        "ascites varices bilirubin _phosphate sgot albumin _prothrombin histology",
        lambda outcome: outcome == 1,
        _fill_hepatitis,
    ),
    "housing": Recipe(
        PublicFile(
            "housing/housing.data",
            "baadf72995725d76efe787b664e1f083388c79ba21ef9a7990d87f774184735a",
            unlicensed="no licence is confirmed for the Boston Housing table",
        ),
        "CRIM ZN INDUS CHAS NOX RM AGE DIS RAD TAX PTRATIO B LSTAT label",
        lambda value: value > value.median(),
        separator=r"\s+",
    ),
    "ionosphere": Recipe(
        PublicFile(
            "ionosphere/ionosphere.data",
            "46d52186b84e20be52918adb93e8fb9926b34795ff7504c24350ae0616a04bbd",
        ),
        _numbered(34),
        lambda echo: echo == "b",
    ),
    "new_thyroid": Recipe(
        PublicFile(
            "thyroid-disease/new-thyroid.data",
            "0760039b928ecba5170f377b8fd96caaf55ed26f9861511c52f81395a9d8227a",
        ),
        "label t3_resin thyroxin triiodothyronine tsh tsh_diff",
        lambda diagnosis: diagnosis > 1,
    ),
    "pima": Recipe(
        PublicFile(
            "pima-indians-diabetes/pima-indians-diabetes.data",
            "06f5b7c2cd7bca686fda4f92eab5f61e7ff6426a9acefa2e3dda04fc54293cf5",
            unlicensed="UCI withdrew the Pima table over permissions",
        ),
        "pregnancies glucose pressure skin insulin bmi pedigree age label",
        lambda label: label == 1,
    ),
    "sonar": Recipe(
        PublicFile(
            "undocumented/connectionist-bench/sonar/sonar.all-data",
            "e90434cdbf00fcf93ffa911fe447ae25606979658e60f1d32e155c3b5240234d",
        ),
        _numbered(60),
        lambda target: target == "M",
    ),
}

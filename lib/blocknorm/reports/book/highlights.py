"""What the front page says of the bundled notebooks, and which claims back it."""

from typing import NamedTuple

LAST_OF_THE_PAPER = "08_inside_the_proof"
FIGURE_1 = ("02_phase_transition", "figure-1")

MAIN_FIGURES = {
    "01_estimator": "path",
    "02_phase_transition": "figure-1",
    "03_efficiency": "figure-3",
    "04_witness": "figure-4",
    "05_fixed_designs": "theorem-1",
    "06_gaussian_designs": "theorem-2",
    "07_gap": "gap",
    "08_inside_the_proof": "map",
    "09_to_the_limit": "sharpening",
    "10_many_tasks": "many-tasks",
    "11_which_penalty": "your-plan",
    "12_images": "gain",
    "13_genes": "genes",
    "14_your_data": "comparison",
    "15_one_law": "one-law",
    "16_other_designs": "one-design",
    "17_beyond_recovery": "scores",
}


class Highlight(NamedTuple):
    heading: str
    statement: str
    notebook: str
    claims: tuple[str, ...]  # the ids of those that test the statement
    figure: str


RESULTS = [
    Highlight(
        "Theorem 1",
        "With high probability, incoherent fixed designs give no false row, and no "
        "error above b₁.",
        "05_fixed_designs",
        ("theorem-1.a", "theorem-1.b"),
        "theorem-1",
    ),
    Highlight(
        "Theorem 2",
        "So do Gaussian designs, with enough samples and a larger bound b₂.",
        "06_gaussian_designs",
        ("theorem-2.a", "theorem-2.b"),
        "theorem-2",
    ),
    Highlight(
        "Theorem 3",
        "For two tasks with overlap α, recovery sets in at n = (4 − 3α) s log N.",
        "02_phase_transition",
        (
            "theorem-3.threshold",
            "theorem-3.large-p",
            "theorem-3.success",
            "theorem-3.failure",
        ),
        "figure-1",
    ),
    Highlight(
        "Corollary 1",
        "A gap between the sizes of shared coefficients costs more samples.",
        "07_gap",
        ("corollary-1",),
        "gap",
    ),
    Highlight(
        "Corollary 2",
        "ℓ1/ℓ∞ needs fewer samples than the Lasso just when α is above 2/3.",
        "03_efficiency",
        (
            "corollary-2.efficiency",
            "corollary-2.crossing",
            "corollary-2.large-p",
            "corollary-2.crossing-large-p",
        ),
        "figure-3",
    ),
]

FINDINGS = [
    Highlight(
        "One design can take the gain away",
        "If the tasks share a design and their signs agree, then with little noise "
        "and equal magnitudes neither ℓ1/ℓ∞ nor ℓ1/ℓ2 beats the Lasso, at any overlap.",
        "16_other_designs",
        ("designs.shared",),
        "one-design",
    ),
    Highlight(
        "One law covers every norm",
        "The shape of the unit ball gives the samples needed. For ℓ1/ℓq, the overlap "
        "at which sharing pays rises from 0 at q = 2 to the paper's 2/3.",
        "15_one_law",
        ("one-law.lq", "one-law.crossing"),
        "one-law",
    ),
    Highlight(
        "Other penalties share more cheaply",
        "In the limit, ℓ1/ℓ2 and the dirty model find the rows with (2 − α) s log N "
        "samples, which is never more than the Lasso or ℓ1/ℓ∞ needs.",
        "11_which_penalty",
        ("penalties.l1", "penalties.linf", "penalties.l2", "penalties.dirty"),
        "thresholds",
    ),
    Highlight(
        "A large gap stops signed recovery",
        "Corollary 1 is only a lower bound. Once shared coefficients differ by λ, a "
        "billion samples do not give the signs.",
        "07_gap",
        ("corollary-1.ties", "corollary-1.never"),
        "gap",
    ),
    Highlight(
        "The limit is a sheer step",
        "At p = 10¹⁰⁰, recovery fails with 0.9 of Theorem 3's samples, and succeeds "
        "with 1.1.",
        "09_to_the_limit",
        ("limit.step",),
        "sharpening",
    ),
    Highlight(
        "More tasks share the cost",
        "In the limit, a row that five tasks share costs a fifth of a private one.",
        "10_many_tasks",
        ("many-tasks.union",),
        "many-tasks",
    ),
    Highlight(
        "The error can be predicted",
        "Two equations give the squared error, the power and the false discoveries "
        "along the whole path, with nothing fitted.",
        "17_beyond_recovery",
        ("error.path", "error.power", "error.false-discoveries"),
        "scores",
    ),
    Highlight(
        "Pictures gain when their edges line up",
        "ℓ1/ℓ∞ denoises an aligned stereo pair better than the Lasso does, and the "
        "same pair worse before it is aligned.",
        "12_images",
        ("images.aligned", "images.unaligned"),
        "gain",
    ),
]
